/* A small headless engine, to show how a game embeds Luwu.
 *
 *   cargo build --release --package luwu-capi
 *   cc -fexceptions -Icapi/include capi/examples/engine/engine.c target/release/libluwu_capi.a -lstdc++ -lm -o engine
 *   ./engine capi/examples/engine frame.ppm
 *
 * Each script is a coroutine that runs once a frame. It shares the engine's particles and a read-only asset with no
 * copies, and neither an error nor an endless loop in it stops the others. */

#define _POSIX_C_SOURCE 200809L

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include "lapix.h"
#include "luacode.h"
#include "lualib.h"

enum
{
    WIDTH = 160,
    HEIGHT = 120,
    PARTICLES = 1024,
    FRAMES = 120,
    RELOAD_FRAME = 60,
    ENTITY_TAG = 1,
    SLICE_MICROSECONDS = 4000, /* the time that one script has in one frame */
    MAX_OVERRUNS = 30,         /* the frames in a row in which it may run out of that */
    COLLECTION_KIB = 64,       /* the collector's work in one frame */
};

typedef struct Particle
{
    float x, y, dx, dy;
    unsigned char colour[4];
} Particle;

typedef struct Entity
{
    float x, y;
} Entity;

typedef struct Script
{
    const char* name;
    lua_State* thread; /* NULL once it has ended */
    int reference;
    int overruns;
} Script;

static Particle particles[PARTICLES];
static const char* folder;
static lua_Callbacks* callbacks;
static int was_preempted;

/* ---- Files ---- */

/* Maps a file of the game's into read-only pages. */
static void* map_file(const char* name, size_t* size)
{
    char path[4096];
    snprintf(path, sizeof(path), "%s/%s", folder, name);
    const int file = open(path, O_RDONLY);
    struct stat status;
    void* bytes = file < 0 || fstat(file, &status) != 0 ? MAP_FAILED : mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
    {
        perror(path);
        exit(EXIT_FAILURE);
    }
    close(file);
    *size = status.st_size;
    return bytes;
}

static void unmap_asset(lua_State* L, void* bytes, size_t size, void* userdata)
{
    (void)L, (void)userdata;
    munmap(bytes, size);
}

/* ---- What scripts can use ---- */

static int entity_new(lua_State* L)
{
    const Entity entity = {(float)luaL_checknumber(L, 1), (float)luaL_checknumber(L, 2)};
    *(Entity*)lua_newuserdatataggedwithmetatable(L, sizeof(Entity), ENTITY_TAG) = entity;
    return 1;
}

static void entity_position(void* data, void* result)
{
    const Entity* entity = data;
    lua_userdatadirectfield_setvector(result, entity->x, entity->y, 0);
}

static int entity_move(lua_State* L)
{
    Entity* entity = luaL_checkudatatagged(L, 1, ENTITY_TAG);
    const float* step = luaL_checkvector(L, 2);
    entity->x += step[0];
    entity->y += step[1];
    return 0;
}

static int open_engine(lua_State* L)
{
    luaL_openlibs(L);

    luaL_newmetatable(L, "Entity");
    lua_pushliteral(L, "Entity");
    lua_setfield(L, -2, "__type");
    lua_newtable(L);
    lua_pushcfunction(L, entity_move, "move");
    lua_setfield(L, -2, "move");
    lua_setreadonly(L, -1, 1);
    lua_setfield(L, -2, "__index");
    lua_setreadonly(L, -1, 1);
    lua_setuserdatametatable(L, ENTITY_TAG);
    lua_registeruserdatadirectfieldget(L, ENTITY_TAG, "position", entity_position);

    static const luaL_Reg functions[] = {{"spawn", entity_new}, {NULL, NULL}};
    luaL_register(L, "engine", functions);
    lua_newexternalbuffer(L, sizeof(particles), particles, NULL, NULL, LUA_BHOST_MUTABLE);
    lua_setfield(L, -2, "particles");
    size_t size;
    void* palette = map_file("palette.txt", &size);
    lua_newexternalbuffer(L, size, palette, NULL, unmap_asset, LUA_BHOST_IMMUTABLE);
    lua_setfield(L, -2, "palette");

    luaL_sandbox(L);
    return 0;
}

/* ---- Scripts ---- */

static void stop_script(lua_State* L, Script* script)
{
    if (script->thread)
        lua_unref(L, script->reference);
    script->thread = NULL;
}

/* Starts a script from its file, in place of the running one unless it does not compile. */
static void load_script(lua_State* L, Script* script)
{
    size_t source_size, size;
    char* source = map_file(script->name, &source_size);
    char* bytecode = luau_compile(source, source_size, NULL, &size);
    munmap(source, source_size);

    lua_State* thread = lua_newthread(L);
    luaL_sandboxthread(thread);
    if (!bytecode || luau_load(thread, lua_pushfstring(L, "@%s", script->name), bytecode, size, 0) != 0)
    {
        printf("not loaded: %s\n", bytecode ? lua_tostring(thread, -1) : "not enough memory");
    }
    else
    {
        printf("%s %s\n", script->thread ? "reloaded" : "loaded", script->name);
        stop_script(L, script);
        *script = (Script){script->name, thread, lua_ref(L, 1), 0};
    }
    free(bytecode);
    lua_settop(L, 0);
}

/* Takes the thread off the processor. It stays set, so every coroutine inside the script gives way too. */
static void preempt(lua_State* L, int gc)
{
    if (gc >= 0)
        return;
    if (!lua_isyieldable(L))
        luaL_error(L, "out of time");
    was_preempted = 1;
    lua_yield(L, 0);
}

/* Until the timer fires, scripts pay nothing for being watched. */
static void on_timer(int signal)
{
    (void)signal;
    callbacks->interrupt = preempt;
}

static void set_timer(int microseconds)
{
    const struct itimerval timer = {{0, 0}, {0, microseconds}};
    setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

static void run_script(lua_State* L, Script* script, int frame)
{
    was_preempted = 0;
    lua_pushinteger(script->thread, frame);
    set_timer(SLICE_MICROSECONDS);
    const int status = lua_resume(script->thread, L, 1);
    set_timer(0);
    callbacks->interrupt = NULL;

    script->overruns = was_preempted ? script->overruns + 1 : 0;
    if (status == LUA_YIELD && script->overruns < MAX_OVERRUNS)
    {
        lua_settop(script->thread, 0);
        return;
    }
    if (status == LUA_YIELD)
        printf("frame %d: %s: stopped, since it never yields\n", frame, script->name);
    else if (status != LUA_OK)
        printf("frame %d: %s\n", frame, luaL_optstring(script->thread, -1, "error"));
    stop_script(L, script);
}

/* ---- The world ---- */

static void move_particles(void)
{
    for (Particle* particle = particles; particle < particles + PARTICLES; particle++)
    {
        particle->dy += 0.06f;
        particle->x += particle->dx;
        particle->y += particle->dy;
    }
}

static int write_picture(const char* path)
{
    static unsigned char pixels[HEIGHT][WIDTH][3];
    for (const Particle* particle = particles; particle < particles + PARTICLES; particle++)
        if (particle->x >= 0 && particle->x < WIDTH && particle->y >= 0 && particle->y < HEIGHT)
            memcpy(pixels[(int)particle->y][(int)particle->x], particle->colour, 3);

    FILE* file = fopen(path, "wb");
    if (!file)
        return 0;
    fprintf(file, "P6\n%d %d\n255\n", WIDTH, HEIGHT);
    const size_t written = fwrite(pixels, sizeof(pixels), 1, file);
    return fclose(file) == 0 && written == 1;
}

int main(int argc, char** argv)
{
    if (argc != 3)
    {
        fprintf(stderr, "usage: %s FOLDER PICTURE.ppm\n", argv[0]);
        return EXIT_FAILURE;
    }
    folder = argv[1];

    lua_State* L = lua_newstatewithflags(NULL, NULL, "LuwuExternallyManagedBuffers");
    if (!L || lua_cpcall(L, open_engine, NULL) != LUA_OK)
    {
        fprintf(stderr, "cannot start: %s\n", L ? lua_tostring(L, -1) : "not enough memory");
        return EXIT_FAILURE;
    }
    lua_setmemorylimit(L, 16 << 20);
    callbacks = lua_callbacks(L);
    const struct sigaction action = {.sa_handler = on_timer};
    sigaction(SIGVTALRM, &action, NULL);

    Script scripts[] = {{.name = "fountain.luwu"}, {.name = "vandal.luwu"}, {.name = "spinner.luwu"}};
    const Script* end = scripts + sizeof(scripts) / sizeof(*scripts);
    for (Script* script = scripts; script < end; script++)
        load_script(L, script);

    for (int frame = 1; frame <= FRAMES; frame++)
    {
        if (frame == RELOAD_FRAME)
            load_script(L, &scripts[0]);
        for (Script* script = scripts; script < end; script++)
            if (script->thread)
                run_script(L, script, frame);
        move_particles();
        lua_gc(L, LUA_GCSTEP, COLLECTION_KIB);
    }

    printf("%d frames, with %d KiB of script memory\n", FRAMES, lua_gc(L, LUA_GCCOUNT, 0));
    lua_close(L);
    if (write_picture(argv[2]))
        return EXIT_SUCCESS;
    perror(argv[2]);
    return EXIT_FAILURE;
}
