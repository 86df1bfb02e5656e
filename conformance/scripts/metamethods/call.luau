-- `__call` gets the object and then the arguments, wherever a call can happen.
local callable = setmetatable({ name = "callable" }, {
    __call = function(self, ...) return self.name, select("#", ...), ... end,
})
print(callable())
print(callable(1, nil))
print(callable "text", callable(string.byte("ab", 1, 2)))
print((function(...) return callable(...) end)(1, 2, 3))
print(pcall(callable, "protected"))
print(xpcall(callable, print, "handled"))
print(select(4, ({ method = callable }):method(5)))
print(setmetatable({}, { __add = callable }) + 1)
print(setmetatable({}, { __call = type })())

print(pcall(setmetatable({}, { __call = callable })))
print(pcall(setmetatable({}, { __call = 5 })))
print(pcall(function() setmetatable({}, {})() end))
print(pcall(coroutine.create, callable))
print(pcall(table.sort, {}, callable))
