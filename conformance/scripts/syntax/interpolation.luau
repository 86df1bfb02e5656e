-- Backtick strings convert each part as `tostring` does.
local name, count = "crate", 3
print(``, `plain`, `{name}`, `{count}{count}`, `{count} x {name}!`)
print(`{nil} {true} {1.5} {-0} {1e100} {7i} {vector.create(1, 2, 3)}`)
print(`\{braces} \` \\ \u{41} \x42 } 100% %s %d %%`)
print(`{count}% of {"%s"}`)
print(`outer {`inner {`core {count + 1}`}`} done`)
print(`{ #{ 1, 2 } } {({ key = "value" }).key} {if count > 2 then "many" else "few"}`)
print(`{(function() return "first", "second" end)()}`, `{string.byte("ab", 1, 2)}`, `{select(2, 1)}`)
print(`one\z
       line`, #`a\0{name}\0`)
print((`{name}`):upper())

local order = {}
local function noisy(label)
    table.insert(order, "evaluate " .. label)
    return setmetatable({}, {
        __tostring = function()
            table.insert(order, "convert " .. label)
            return label
        end,
    })
end
print(`{noisy("a")}-{noisy("b")}`, table.concat(order, ", "))

-- The global `tostring` plays no part.
tostring = nil
print(`{count}`)
