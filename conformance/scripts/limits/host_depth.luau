--# heavy
-- Metamethods, library callbacks and resumes share a nesting limit of about 200.
local function route(name, enter)
    local function recurse(depth)
        if depth == 0 then return "bottom" end
        local result
        enter(function()
            result = result or recurse(depth - 1)
            return ""
        end)
        return result
    end
    print(name, pcall(recurse, 180))
    local ok, message = pcall(recurse, 220)
    -- `wrap` adds a position at every level on the way out.
    print(name, ok, string.match(message, "[^:]*$"))
end

route("__index", function(inner) return setmetatable({}, { __index = inner }).key end)
route("__newindex", function(inner) setmetatable({}, { __newindex = inner }).key = 1 end)
route("__add", function(inner) return setmetatable({}, { __add = inner }) + 1 end)
route("__concat", function(inner) return setmetatable({}, { __concat = inner }) .. "" end)
route("__tostring", function(inner) return tostring(setmetatable({}, { __tostring = inner })) end)
route("gsub", function(inner) return string.gsub("a", "a", inner) end)
route("foreach", function(inner) return table.foreach({ 1 }, inner) end)
route("resume", function(inner) return coroutine.wrap(inner)() end)

-- `__call` is an ordinary call.
route("__call", function(inner) return setmetatable({}, { __call = inner })() end)
