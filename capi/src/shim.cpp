// What stable Rust cannot do: throw and catch C++ exceptions, use setjmp, and take variable arguments.

#include "lualib.h"

#include <limits.h>
#include <stdio.h>

#if LUA_USE_LONGJMP
#include <setjmp.h>
#else
#include <exception>
#include <string>
#endif

namespace
{

// What a guarded call returns if an error ended it. The error itself is in the VM.
constexpr int failed = INT_MIN;

} // namespace

// In errors.rs and strings.rs.
extern "C" void luwu_record_exception(lua_State* L, const char* message);
extern "C" char* luwu_push_scratch(lua_State* L, size_t size);

#if LUA_USE_LONGJMP

// These two leave the signal mask alone, which saves a system call.
#if defined(__unix__) || defined(__APPLE__)
#define SET_JUMP _setjmp
#define LONG_JUMP _longjmp
#else
#define SET_JUMP setjmp
#define LONG_JUMP longjmp
#endif

namespace
{

thread_local jmp_buf* innermost = nullptr;

template<typename Argument>
int guard(lua_State*, int (*body)(Argument), Argument argument)
{
    jmp_buf target;
    jmp_buf* const outer = innermost;
    if (SET_JUMP(target) != 0)
    {
        innermost = outer;
        return failed;
    }
    innermost = &target;
    const int result = body(argument);
    innermost = outer;
    return result;
}

} // namespace

// Returns if there is nowhere to go.
extern "C" void luwu_throw(const char*)
{
    if (innermost)
        LONG_JUMP(*innermost, 1);
}

#else

namespace
{

class ScriptError final : public std::exception
{
public:
    explicit ScriptError(const char* message)
        : message(message)
    {
    }

    const char* what() const noexcept override
    {
        return message.c_str();
    }

private:
    // A copy, since a handler may be outside the scope that closes the state.
    std::string message;
};

template<typename Argument>
int guard(lua_State* L, int (*body)(Argument), Argument argument)
{
    try
    {
        return body(argument);
    }
    catch (const ScriptError&)
    {
    }
    catch (const std::exception& exception)
    {
        luwu_record_exception(L, exception.what());
    }
    catch (...)
    {
        luwu_record_exception(L, "unknown C++ exception");
    }
    return failed;
}

} // namespace

extern "C" void luwu_throw(const char* message)
{
    throw ScriptError(message);
}

#endif

extern "C" int luwu_guard_function(lua_State* L, lua_CFunction function)
{
    return guard(L, function, L);
}

extern "C" int luwu_guard(lua_State* L, int (*body)(void*), void* context)
{
    return guard(L, body, context);
}

// The standard output of C, so that what scripts print stays in order with what the host does.
extern "C" void luwu_write_output(const char* bytes, size_t size)
{
    fwrite(bytes, 1, size, stdout);
}

extern "C" const char* luwu_pushvfstring(lua_State* L, const char* format, va_list arguments)
{
    char small[LUA_BUFFERSIZE];
    va_list first;
    va_copy(first, arguments);
    const int measured = vsnprintf(small, sizeof(small), format, first);
    va_end(first);

    const size_t size = measured < 0 ? 0 : size_t(measured);
    if (size < sizeof(small))
    {
        lua_pushlstring(L, small, size);
    }
    else
    {
        char* large = luwu_push_scratch(L, size + 1);
        vsnprintf(large, size + 1, format, arguments);
        lua_pushlstring(L, large, size);
        lua_remove(L, -2);
    }
    return lua_tostring(L, -1);
}

extern "C" const char* luwu_pushfstring(lua_State* L, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char* text = luwu_pushvfstring(L, format, arguments);
    va_end(arguments);
    return text;
}

extern "C" void luwu_error(lua_State* L, const char* format, ...)
{
    // Formatting comes first, since an argument may be a string that only lasts until the next collection.
    va_list arguments;
    va_start(arguments, format);
    luwu_pushvfstring(L, format, arguments);
    va_end(arguments);
    luaL_where(L, 1);
    lua_insert(L, -2);
    lua_concat(L, 2);
    lua_error(L);
}
