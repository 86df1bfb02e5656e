--# heavy
-- Every operator on every pair of types: the result's type, or the error.
local values = table.pack(nil, true, 2, "3", "text", 4i, vector.one, {}, print, coroutine.running(), buffer.create(1), newproxy())
local function report(label, ok, result)
    print(label, if ok then type(result) else result)
end

for _, operator in { "+", "-", "*", "/", "//", "%", "^", "..", "<", ">=" } do
    local apply = loadstring(`local a, b = ... return a {operator} b`, "=binary")
    for i = 1, values.n do
        for j = 1, values.n do
            report(operator, pcall(apply, values[i], values[j]))
        end
    end
end

for _, body in { "return -a", "return #a", "return a.key", "return a[1]", "return a[true]", "a.key = 1", "a[1] = 1", "a:method()", "return a + 1", "return 1 / a", "return a < 1", "return 1 <= a" } do
    local apply = loadstring(`local a = ... {body}`, "=unary")
    for i = 1, values.n do
        report(body, pcall(apply, values[i]))
    end
end
