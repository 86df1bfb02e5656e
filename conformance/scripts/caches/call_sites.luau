-- One call site meets callees of every kind and arity.
local function call(callee)
    local a, b, c = callee(1, 2)
    return a, b, c
end
local function add(a, b) return a + b end
local function adder(amount)
    return function(a) return a + amount end
end

for _, callee in {
    function() end,
    function(a, b, c, d) return d, c, b end,
    function(...) return select("#", ...), ... end,
    function(a, ...) return ... end,
    adder(10),
    adder(20),
    math.max,
    select,
    setmetatable({}, { __call = function(self, a, b) return type(self), a, b end }),
    coroutine.wrap(function(a, b) coroutine.yield(b, a) end),
    "not callable",
} do
    for _ = 1, 150 do call(add) end
    print(pcall(call, callee))
end

-- Closures of one function share a site but not their upvalues.
local sum = 0
for amount = 1, 200 do sum += call(adder(amount)) end
print(sum)
