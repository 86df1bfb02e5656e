-- A replaced library function is the one that gets called, even from a hot site.
-- Naming `getfenv` keeps the reference from folding builtins at -O2.
local globals = getfenv()
local function check(library, name, site)
    local original = library[name]
    for _ = 1, 150 do site(2) end
    library[name] = function() return "replaced" end
    local replaced = site(2)
    library[name] = original
    print(name, replaced, (site(2)))
end

check(math, "floor", function(x) return math.floor(x + 0.5) end)
check(math, "max", function() return math.max(1, 2) end)
check(bit32, "band", function(x) return bit32.band(x, 3) end)
check(string, "rep", function(x) return ("a"):rep(x) end)
check(string, "byte", function(x) return string.byte("ab", x) end)
check(table, "insert", function(x) return (table.insert({}, x)) end)
check(vector, "create", function(x) return vector.create(x, 0, 0) end)
check(integer, "add", function() return integer.add(1i, 2i) end)
check(globals, "type", function(x) return type(x) end)
check(globals, "select", function(...) return select("#", ...) end)
check(globals, "assert", function(x) return assert(x) end)
check(globals, "pcall", function(x) return pcall(tostring, x) end)

local function circle() return math.sqrt(math.pi) end
for _ = 1, 150 do circle() end
math.pi = 16
print(circle())
math.sqrt = math.abs
print(circle())
math = { pi = 1, sqrt = tostring }
print(circle())
math = nil
print(pcall(circle))

local function joined(list)
    local text = ""
    for _, value in pairs(list) do text ..= value end
    for _, value in ipairs(list) do text ..= value end
    for _, value in next, list do text ..= value end
    return text
end
for _ = 1, 100 do joined({ "a" }) end
local function once(_, previous)
    if not previous then return 1, "!" end
end
pairs, ipairs, next = function() return once end, function() return once end, once
print(joined({ "a" }))
