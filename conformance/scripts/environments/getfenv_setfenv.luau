-- Each function has an environment, which the closures that it makes inherit.
name = "global"
local function read() return name end
print(getfenv() == _G, getfenv(0) == _G, getfenv(1) == _G, getfenv(read) == _G, getfenv(print) == _G)

local private = { name = "private" }
print(setfenv(read, private) == read, read(), getfenv(read) == private, name)

local function factory()
    return function() return name end
end
local before = factory()
setfenv(factory, private)
print(before(), factory()())

local function switches()
    local first = name
    setfenv(1, { name = "switched" })
    created = true
    return first, name
end
print(switches())
print(created, getfenv(switches).created)

local function switchCaller() setfenv(2, { name = "set by the callee" }) end
print((function()
    switchCaller()
    return name
end)())

local chunk = loadstring("result = math.abs(input)")
local sandbox = setmetatable({ input = -3 }, { __index = _G })
setfenv(chunk, sandbox)()
print(sandbox.result, result)

print(pcall(setfenv, print, {}))
print(pcall(setfenv, 100, {}))
print(pcall(getfenv, -1))

-- Level 0 is the thread, whose globals go to chunks that it loads and threads that it makes.
coroutine.wrap(function()
    setfenv(0, private)
    print(name, loadstring("return name")(), coroutine.wrap(function() return getfenv(0) == private end)())
end)()
print(loadstring("return name")())
