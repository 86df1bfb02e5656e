/* Native code. Where it is not supported, the other functions do nothing and scripts run in the interpreter. */
#ifndef LUWU_LUACODEGEN_H
#define LUWU_LUACODEGEN_H

#include "luaconf.h"

#ifndef LUACODEGEN_API
#define LUACODEGEN_API extern
#endif

LUWU_BEGIN_C

#ifndef LUWU_STATE_DECLARED
#define LUWU_STATE_DECLARED
typedef struct lua_State lua_State;
#endif

/* Whether the library has a compiler to machine code for this target. */
LUACODEGEN_API int luau_codegen_supported(void);
/* Has the state compile script functions when they get hot, on a thread that the process shares. Call it before running
 * scripts: a function that has already been called stays in the interpreter. */
LUACODEGEN_API void luau_codegen_create(lua_State* L);
/* A hint, which compiles nothing yet: the chunk of the script function at idx counts as hot sooner, as with --!native. */
LUACODEGEN_API void luau_codegen_compile(lua_State* L, int idx);
/* Whether the state uses machine code, which it keeps meanwhile. A breakpoint or single step turns it off for good. */
LUACODEGEN_API void luau_codegen_setenabled(lua_State* L, int enabled);
LUACODEGEN_API int luau_codegen_isenabled(lua_State* L);

LUWU_END_C

#endif
