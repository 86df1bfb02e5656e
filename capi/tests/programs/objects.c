/* Userdata, the host's memory, and references. */

#define _DEFAULT_SOURCE

#include <sys/mman.h>
#include <unistd.h>

#include "check.h"

static int released;

static void destroy(lua_State* L, void* data)
{
    (void)L;
    released += *(int*)data;
}

static void get_count(void* data, void* result)
{
    lua_userdatadirectfield_setnumber(result, *(int*)data);
}

static int16_t atom_of(lua_State* L, const char* name, size_t size)
{
    (void)L, (void)name;
    return (int16_t)size;
}

static int namecall(lua_State* L)
{
    int atom = 0;
    luaL_checkudatatagged(L, 1, 5);
    const char* name = lua_namecallatom(L, &atom);
    lua_pushfstring(L, "%s %d %d", name, atom, luaL_checkinteger(L, 2));
    return 1;
}

static void tagged_userdata(lua_State* L)
{
    lua_callbacks(L)->useratom = atom_of;
    RUN(L, "return {__type = 'Counter', __index = function() return 'inherited' end}");
    lua_pushcfunction(L, namecall, "__namecall");
    lua_setfield(L, 1, "__namecall");
    lua_setuserdatametatable(L, 5);
    lua_registeruserdatadirectfieldget(L, 5, "count", get_count);
    int* count = lua_newuserdatataggedwithmetatable(L, 5000, 5);
    *count = 3;
    CHECK((uintptr_t)count % 16 == 0 && lua_objlen(L, 1) == 5000 && lua_userdatatag(L, 1) == 5 && !lua_touserdatatagged(L, 1, 4));
    lua_setglobal(L, "counter");
    lua_newuserdatataggedwithmetatable(L, 1, 5);
    lua_setuserdatatag(L, 1, 127);
    lua_setglobal(L, "other");
    RUN(L, "assert(typeof(counter) == 'Counter' and counter:poke(1) == 'poke 4 1' and counter.name == 'inherited')"
           "for i = 1, 20 do for object, wanted in {[counter] = 3, [other] = 'inherited', [{count = 9}] = 9} do "
           "assert(object.count == wanted) end end");
    FAILS(L, "counter:poke({})", "test:1: invalid argument #2 to 'poke' (number expected, got table)");

    released = 0;
    lua_setuserdatadtor(L, 5, destroy);
    *(int*)lua_newuserdatadtor(L, sizeof(int), destroy) = 10;
    CHECK(lua_objlen(L, 1) == sizeof(int));
    lua_pop(L, 1);
    RUN(L, "counter = nil");
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(released == 13);

    lua_setlightuserdataname(L, 0, "Handle");
    lua_pushlightuserdata(L, L);
    CHECK_TEXT(luaL_typename(L, -1), "Handle");
    CHECK(lua_findunusedlightuserdatatag(L) == 1 && lua_findunuseduserdatatag(L) == 0);
}

static int16_t short_atom(lua_State* L, const char* name, size_t size)
{
    (void)L;
    return size == 1 ? name[0] : -1;
}

static int slow_member(lua_State* L)
{
    lua_pushstring(L, "slow");
    return 1;
}

static void direct_get(lua_State* L, void* data, int atom, uint16_t* slot, int tag)
{
    luaL_argcheck(L, atom != 'e' && lua_gettop(L) == 2 && data == lua_touserdatatagged(L, 1, tag), 2, "no such field");
    lua_pushfstring(L, "%c %d %d", atom, *(int*)data, ++*slot);
}

static void direct_set(lua_State* L, void* data, int atom, uint16_t* slot, int tag)
{
    CHECK(atom == 'x' && *slot == 0 && tag == 6);
    *(int*)data = luaL_checkinteger(L, 3);
}

static int direct_namecall(lua_State* L, void* data, int atom, uint16_t* slot, int tag)
{
    (void)slot, (void)tag;
    lua_pushinteger(L, *(int*)data);
    return atom == 'y' ? lua_yield(L, 1) : 2;
}

static void direct_access(lua_State* L)
{
    static const luaL_Reg members[] = {{"__index", slow_member}, {"__newindex", slow_member}, {"__namecall", slow_member}, {NULL, NULL}};
    lua_callbacks(L)->useratom = short_atom;
    CHECK(!lua_registeruserdatadirectaccess(L, 6, direct_get, direct_set, direct_namecall));
    lua_newtable(L);
    luaL_register(L, NULL, members);
    for (int tag = 6; tag <= 7; tag++)
    {
        lua_pushvalue(L, 1);
        lua_setuserdatametatable(L, tag);
        *(int*)lua_newuserdatataggedwithmetatable(L, sizeof(int), tag) = 0;
        lua_setglobal(L, tag == 6 ? "direct" : "other");
    }
    CHECK(lua_registeruserdatadirectaccess(L, 6, direct_get, direct_set, direct_namecall));
    lua_getfield(L, 1, "__index");
    CHECK(lua_tocfunction(L, 2) == slow_member);
    RUN(L, "for i = 1, 300 do direct.x = i assert(direct.x == `x {i} {i}` and select(2, direct:m(0)) == i) end\n"
           "assert(direct.z == 'z 300 1' and coroutine.wrap(function() direct:y() end)() == 300)\n"
           "for _, value in { direct.long, direct[1], direct:long(), other.x, other:m() } do assert(value == 'slow') end");
    FAILS(L, "return direct.e", "test:1: invalid argument #2 to '__index' (no such field)");
    CHECK(lua_registeruserdatadirectaccess(L, 6, NULL, direct_set, NULL));
    RUN(L, "assert(direct.x == 'slow' and direct:m() == 'slow')");
}

static int upvalue(lua_State* L)
{
    lua_pushvalue(L, lua_upvalueindex(1));
    return 1;
}

static int remember(lua_State* L)
{
    /* The stack moves under the script's frame. */
    lua_checkstack(L, luaL_checkinteger(L, 3));
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_setglobal(L, "assigned");
    return 0;
}

/* constant(value) is a host function that returns the value, and setter(value) one that puts it in `assigned`. */
static int constant(lua_State* L)
{
    lua_pushcclosure(L, upvalue, "constant", 1);
    return 1;
}

static int setter(lua_State* L)
{
    lua_pushcclosure(L, remember, "setter", 1);
    return 1;
}

static int pause_thread(lua_State* L)
{
    return lua_yield(L, 0);
}

static int index_again(lua_State* L)
{
    lua_getglobal(L, "get");
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    return 1;
}

static void cached_members_follow_their_metatable(lua_State* L)
{
    define(L, "constant", constant, NULL);
    define(L, "setter", setter, NULL);
    define(L, "pause", pause_thread, NULL);
    define(L, "again", index_again, NULL);
    RUN(L, "object = newproxy(true) meta = getmetatable(object)\n"
           "function get(object) return object.name end function set(object, n) object.name = n end\n"
           "function call(object) return object:name() end\n"
           "function often(f, wanted) for i = 1, 300 do assert(f(object, i) == wanted) end end");
    RUN(L, "for round = 1, 3 do meta.__index = constant(round) often(get, round) meta['key' .. round] = 1 end\n"
           "meta.__index = function() return 'script' end often(get, 'script')\n"
           "meta.__index = { name = 'table' } often(get, 'table')\n"
           "meta.__index = constant(4) often(get, 4) assert(get({ name = 5 }) == 5) often(get, 4)");
    RUN(L, "for round = 1, 3 do meta.__newindex = setter(round) often(set) assert(assigned == round) end\n"
           "set(object, 50000) local t = {} set(t, 1) assert(t.name == 1)\n"
           "meta.__newindex = t often(set) assert(t.name == 300)");
    RUN(L, "local methods = { name = constant(1) } meta.__index = methods often(call, 1)\n"
           "methods.name = constant(2) often(call, 2) meta.__namecall = constant(3) often(call, 3)\n"
           "meta.__namecall = constant(4) often(call, 4) meta.__namecall = nil often(call, 2) methods.name = nil");
    FAILS(L, "call(object)", "test:3: attempt to call missing method 'name' of userdata");
    RUN(L, "meta.__index = constant(1) often(get, 1) meta.__index = pause");
    FAILS(L, "error(select(2, coroutine.resume(coroutine.create(get), object)), 0)", "attempt to yield across metamethod/C-call boundary");
    RUN(L, "meta.__index = again local _, message = pcall(get, object) assert(message:find('C stack overflow'))");
    FAILS(L, "meta.__index = nil get(object)", "test:2: attempt to index userdata with 'name'");
}

static void cached_library_functions_follow_their_tables(lua_State* L)
{
    define(L, "constant", constant, NULL);
    RUN(L, "local function get() return (host.get()) end\n"
           "local function often(wanted) for i = 1, 1000 do assert(get() == wanted) end end\n"
           "host = { get = constant(1) } often(1) host.get = constant(2) often(2)\n"
           "for i = 1, 200 do host['key' .. i] = i end often(2) host = { get = constant(3) } often(3)\n"
           "rawset(_G, 'host', { get = constant(4) }) often(4)\n"
           "host.get = nil setmetatable(host, { __index = { get = constant(5) } }) often(5)");
    RUN(L, "local function get() return (host.get()) end host = { get = constant(1) }\n"
           "for i = 1, 1000 do get() end setfenv(get, { host = { get = constant(2) } }) assert(get() == 2)");
    RUN(L, "function get() return (host.get()) end for i = 1, 1000 do get() end return get");
    CHECK(lua_breakpoint(L, -1, 1, 1) == 1);
    RUN(L, "assert(get() == 1)");
}

static void names_at_one_address(lua_State* L)
{
    static const char* const names[] = {"ab", "ac", "a", "abc", ""};
    char name[4];
    for (int round = 0; round < 20; round++, lua_settop(L, 0), lua_gc(L, round % 5 ? LUA_GCCOUNT : LUA_GCCOLLECT, 0))
    {
        lua_newtable(L);
        for (int i = 0; i < 5; i++)
        {
            lua_pushstring(L, strcpy(name, names[i]));
            lua_setfield(L, 1, name);
        }
        for (int i = 0; i < 5; i++)
        {
            lua_getfield(L, 1, strcpy(name, names[i]));
            CHECK_TEXT(lua_tostring(L, -1), names[i]);
        }
    }
}

static void release_buffer(lua_State* L, void* data, size_t size, void* counter)
{
    (void)L, (void)data, (void)size;
    ++*(int*)counter;
}

static int lend(lua_State* L)
{
    static char bytes[8];
    lua_newexternalbuffer(L, sizeof(bytes), bytes, &released, release_buffer, LUA_BHOST_MUTABLE);
    return 1;
}

static int overwrite(lua_State* L)
{
    *(char*)luaL_checkbuffermutable(L, 1, NULL) = 1;
    return 0;
}

static void external_buffers(lua_State* L)
{
    /* The last bytes of a read-only page, before one that cannot be touched at all. */
    const size_t page = sysconf(_SC_PAGESIZE);
    char* pages = mmap(NULL, page * 2, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char* bytes = memcpy(pages + page - 3, "abc", 3);
    CHECK(mprotect(pages, page, PROT_READ) == 0 && mprotect(pages + page, page, PROT_NONE) == 0);

    released = 0;
    CHECK(lua_newexternalbuffer(L, 3, bytes, &released, release_buffer, LUA_BHOST_IMMUTABLE) == bytes);
    CHECK(lua_getbuffermode(L, 1) == LUA_BHOST_IMMUTABLE && lua_getbufferuserdata(L, 1) == &released);
    lua_setglobal(L, "asset");
    define(L, "overwrite", overwrite, NULL);
    RUN(L, "assert(buffer.tostring(asset) == 'abc' and buffer.readbits(asset, 17, 7) == 49 and buffer.isfrozen(asset))");
    FAILS(L, "buffer.writeu8(asset, 0, 0)", "test:1: buffer is immutable");
    FAILS(L, "overwrite(asset)", "test:1: buffer is immutable");
    FAILS(L, "buffer.readu16(asset, 2)", "test:1: buffer access out of bounds");
    RUN(L, "asset = nil");
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(released == 1);
    munmap(pages, page * 2);

    lua_State* closed = luaL_newstate();
    lend(closed);
    lua_close(closed);
    CHECK(released == 2);

    lua_State* without = lua_newstatewithflags(NULL, NULL, "LuwuExternallyManagedBuffers=false");
    CHECK(lua_cpcall(without, lend, NULL) == LUA_ERRRUN && strstr(lua_tostring(without, -1), "LuwuExternallyManagedBuffers"));
    lua_close(without);
    CHECK(released == 3);
}

static void external_bytes_pace_the_collector(lua_State* L)
{
    static char large[1 << 20];
    released = 0;
    for (int i = 0; i < 100; i++, lua_pop(L, 1))
        lua_newexternalbuffer(L, sizeof(large), large, &released, release_buffer, LUA_BHOST_MUTABLE);
    CHECK(released > 50);
}

static void release_string(lua_State* L, const char* data, size_t size, void* counter)
{
    release_buffer(L, (void*)data, size, counter);
}

static void external_strings(lua_State* L)
{
    static const char key[] = "an external key", text[] = "a text that is too long to be interned, and so is never looked up";
    released = 0;
    CHECK(lua_pushexternalstring(L, key, strlen(key), &released, release_string) == key && lua_isstringexternal(L, 1));
    CHECK(lua_pushexternalstring(L, text, strlen(text), &released, release_string) == text);
    CHECK(lua_getstringexternaluserdata(L, 2) == &released);
    lua_pushstring(L, key);
    lua_pushstring(L, text);
    CHECK(lua_rawequal(L, 1, 3) && lua_rawequal(L, 2, 4) && released == 0);
    lua_pushexternalstring(L, "print", 5, &released, release_string);
    CHECK(released == 1 && !lua_isstringexternal(L, 5));
    lua_settop(L, 0);
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(released == 3);
}

static void drop_reference(lua_State* L, void* reference)
{
    lua_unref(L, *(int*)reference);
}

static void references(lua_State* L)
{
    lua_pushnil(L);
    CHECK(lua_ref(L, 1) == LUA_REFNIL && lua_getrefpool(L, lua_refpool(L, 1)) == LUA_TNIL);
    RUN(L, "return {1, 2}, {1, 2, 3}");
    const int first = lua_ref(L, -2), pooled = lua_refpool(L, -1);
    lua_settop(L, 0);
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(lua_getref(L, first) == LUA_TTABLE && lua_getrefpool(L, pooled) == LUA_TTABLE && lua_objlen(L, 1) + lua_objlen(L, 2) == 5);
    lua_unrefpool(L, pooled);
    CHECK(lua_refpool(L, 1) == pooled);

    *(int*)lua_newuserdatadtor(L, sizeof(int), drop_reference) = first;
    lua_pop(L, 1);
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(lua_ref(L, 2) == first);
    /* This one is destroyed while the state closes. */
    *(int*)lua_newuserdatadtor(L, sizeof(int), drop_reference) = first;
}

static int held, is_holder_reached;

static void reach_holder(lua_State* L, void* data)
{
    (void)L, (void)data;
    is_holder_reached = 1;
}

static void collect_host(lua_State* L, lua_EmbedderMark mark)
{
    if (!mark)
        is_holder_reached = 0;
    else if (is_holder_reached)
        mark(L, held);
}

static void weak_references(lua_State* L)
{
    lua_setuserdatamark(L, 1, reach_holder);
    lua_setembeddergc(L, collect_host);
    lua_newuserdatatagged(L, 0, 1);
    lua_newtable(L);
    held = lua_weakref(L, 2);
    lua_pop(L, 1);
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(lua_getweakref(L, held) == LUA_TTABLE);
    lua_settop(L, 0);
    lua_gc(L, LUA_GCCOLLECT, 0);
    CHECK(lua_getweakref(L, held) == LUA_TNIL);
}

TESTS(tagged_userdata, direct_access, cached_members_follow_their_metatable, cached_library_functions_follow_their_tables,
    names_at_one_address, external_buffers,
    external_bytes_pace_the_collector, external_strings, references, weak_references)
