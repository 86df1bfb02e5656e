-- Each compound operator on each kind of target, which is evaluated once.
local number = 10
number += 5 print(number)
number -= 3 print(number)
number *= 2 print(number)
number /= 5 print(number)
number //= 2 print(number)
number ^= 5 print(number)
number %= -5 print(number)
number ..= "!" print(number)
number ..= 1 .. 2 print(number)

total = 1
total *= 2 + 3
local captured = 1
local function bump()
    captured += total
end
bump()
print(total, captured)

local store = { 10, field = "a" }
local function logged(label, value)
    print("evaluate", label)
    return value
end
logged("table", store)[logged("key", 1)] -= logged("value", 4)
logged("table", store).field ..= logged("value", "b")
store[1] += string.byte("ab", 1, 2)
print(store[1], store.field)

local proxy = setmetatable({}, {
    __index = function(_, key)
        print("read", key)
        return 1
    end,
    __newindex = function(_, key, value)
        print("write", key, value)
    end,
})
proxy.hits += logged("value", 2)
print(pcall(function() store.missing += 1 end))
