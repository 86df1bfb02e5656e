-- Which line an error reports when its statement spans several.
local function try(action, ...) print((select(2, pcall(action, ...)))) end

try(function(x)
    return x * 2 +
        x +
        undefined
end, 1)
try(function(x)
    return x
        .first
        .second
end, {})
try(function(x)
    x(
        1,
        2
    )
end)
try(function(x)
    x
        :first()
        :second()
end, { first = function() return {} end })
try(function()
    error(
        "spread out"
    )
end)
try(function(x)
    local list = {
        1,
        x.field,
        3,
    }
end)
try(function(x)
    for index = 1,
        x
    do
        print(index)
    end
end)
try(function(x)
    for _ in
        x
    do
        print(x)
    end
end)
try(function(x)
    if x == 1 then
        return
    elseif x < 1 then
        return
    end
end)
try(function(x)
    repeat
        local text = [[
two
lines]] --[[ and a
comment ]] .. "\
"
    until x.done
end)
try(loadstring(string.rep("\n", 70000) .. "error('far down')", "=long"))
try(loadstring("\r\n\r\nerror('after CRLF')", "=windows"))
