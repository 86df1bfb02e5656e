--# heavy
-- A program that is too wide or too deep is refused with a message.
local function list(count, format, separator)
    local parts = {}
    for index = 1, count do
        parts[index] = string.gsub(format, "#", index)
    end
    return table.concat(parts, separator)
end
local function compile(label, source)
    local chunk, message = loadstring(source, "=input")
    print(label, if chunk then "accepted" else message)
end

compile("200 locals", list(200, "local v# = f()", "\n"))
compile("201 locals", list(201, "local v# = f()", "\n"))
compile("201 parameters", `function f({list(201, "p#", ",")}) end`)
compile("201 upvalues", `{list(150, "local a# = f()", " ")} \z
    function g() {list(51, "local b# = f()", " ")} \z
    return function() return \{{list(150, "a#", ",")}, {list(51, "b#", ",")}} end end`)
-- How many registers the call asks for is up to the code generator.
print("300 arguments", (loadstring(`f({list(300, "x", ",")})`)))
compile("300 results", `return {list(300, "x", ",")}`)

-- A function that nothing reaches is still compiled, unless it is part of a type.
local crowded = `function() {list(201, "local v# = f()", " ")} end`
local skipping = "function() repeat if x then continue end local y = f() until y end"
local capturing = `function() {list(51, "local b# = f()", " ")} \z
    return function() return \{{list(150, "a#", ",")}, {list(51, "b#", ",")}} end end`
for _, faulty in { crowded, skipping, capturing } do
    for _, place in {
        "if false then g = # end",
        "do return end g = #",
        "local g = false and #",
        "local g = 1, #",
        "while false do g = function() if false then g = # end end end",
        "type T = typeof(#)",
        "type function T() return # end",
    } do
        local outer = if faulty == capturing and not string.find(place, "type") then list(150, "local a# = f()", " ") else ""
        compile(place, `{outer} {string.gsub(place, "#", faulty)}`)
    end
end
compile("a dead function that is sound", "local a, k, b = f(), 1 b = 2 if false then g = function(p) local c = 3 b += k return function() return a, b, c, p end end end")

compile("parentheses", "return " .. string.rep("(", 5000) .. "1" .. string.rep(")", 5000))
compile("tables", "return " .. string.rep("{", 5000) .. string.rep("}", 5000))
compile("blocks", string.rep("do ", 5000) .. string.rep("end ", 5000))
compile("unary operators", "return " .. string.rep("not ", 5000) .. "x")
compile("types", "local x: " .. string.rep("{", 5000) .. "T" .. string.rep("}", 5000))
