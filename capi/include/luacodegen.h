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

LUACODEGEN_API int luau_codegen_supported(void);
/* Lets a state use native code. */
LUACODEGEN_API void luau_codegen_create(lua_State* L);
/* Asks for native code for the script function at idx, and for those inside it. */
LUACODEGEN_API void luau_codegen_compile(lua_State* L, int idx);
/* Whether the state runs the native code that it has. */
LUACODEGEN_API void luau_codegen_setenabled(lua_State* L, int enabled);
LUACODEGEN_API int luau_codegen_isenabled(lua_State* L);

LUWU_END_C

#endif
