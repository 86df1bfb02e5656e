-- Arithmetic on awkward operands gives one answer, whether they are variables or literals.
local texts = { "0", "-0", "1", "-7", "3", "0.5", "-2.5", "1e308", "1e999", "-1e999", "(0/0)" }
for _, left in texts do
    for _, right in texts do
        local function all(a, b)
            return `{a} + {b}, {a} - {b}, {a} * {b}, {a} / {b}, {a} // {b}, {a} % {b}, {a} ^ {b}`
        end
        local a, b = `({left})`, `({right})`
        local chunk = loadstring(`local a, b = ... return \{{all("a", "b")}}, \{{all(a, "b")}}, \{{all(a, b)}}`)
        local variables, mixed, literals = chunk(loadstring(`return {a}, {b}`)())
        local line = table.concat(variables, " ")
        print(left, right, line, line == table.concat(mixed, " "), line == table.concat(literals, " "))
    end
end

-- A literal on the right selects other instructions.
for _, x in { 7, -7, 0, -0, 2.5, 2 ^ 53, math.huge } do
    print(x + 0, x - 0, x * 1, x * -1, x / 2, x / 0, x // 2, x // -2, x % 3, x % -3, x % 1, x ^ 2, x ^ 3, math.abs(x) ^ 0.5, -x)
end
