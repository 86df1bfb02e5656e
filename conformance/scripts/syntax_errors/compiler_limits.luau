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
compile("parentheses", "return " .. string.rep("(", 5000) .. "1" .. string.rep(")", 5000))
compile("tables", "return " .. string.rep("{", 5000) .. string.rep("}", 5000))
compile("blocks", string.rep("do ", 5000) .. string.rep("end ", 5000))
compile("unary operators", "return " .. string.rep("not ", 5000) .. "x")
compile("types", "local x: " .. string.rep("{", 5000) .. "T" .. string.rep("}", 5000))
