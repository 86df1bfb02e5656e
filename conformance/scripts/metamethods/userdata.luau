-- Proxies take every metamethod, and `__namecall` on userdata comes before `__index`.
local proxy = newproxy(true)
local meta = getmetatable(proxy)
print(type(proxy), next(meta), getmetatable(newproxy()), getmetatable(newproxy(false)))

meta.__index = function(_, key)
    return function(_, ...) return "__index", key, ... end
end
local function callMethod() return proxy:method(1, 2) end
for _ = 1, 200 do callMethod() end
print(callMethod())
meta.__namecall = function(self, ...) return "__namecall", rawequal(self, proxy), ... end
print(callMethod())
print(proxy.method(proxy))
print(pcall(function() return setmetatable({}, { __namecall = print }):method() end))

meta.__newindex = function(_, key, value) print("set", key, value) end
meta.__len = function() return 3 end
meta.__call = function(_, value) return value end
meta.__unm = function() return "negated" end
meta.__tostring = function() return "proxy" end
meta.__iter = function() return ipairs({ "iterated" }) end
meta.__eq = function() return true end
proxy.key = "value"
print(#proxy, proxy("called"), -proxy, proxy)
for _, value in proxy do print(value) end

local twin = newproxy(true)
print(proxy == twin)
getmetatable(twin).__eq = meta.__eq
print(proxy == twin, proxy == setmetatable({}, meta))

-- Only a host's userdata may name its type.
meta.__type = "Widget"
print(typeof(proxy), typeof(setmetatable({}, meta)))
print(pcall(math.abs, proxy))
print(pcall(setmetatable, proxy, {}))
