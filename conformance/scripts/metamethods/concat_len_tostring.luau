-- `__concat` folds from the right; `__len` and `__tostring` are checked for type.
local Node = {}
function Node.__tostring(node) return node.text end
function Node.__concat(a, b)
    return setmetatable({ text = `({a} {type(a)} + {b} {type(b)})` }, Node)
end
local node = setmetatable({ text = "N" }, Node)
print(node .. "a", 1 .. node, node .. nil)
print("a" .. "b" .. node .. "c" .. 4)
print(node .. "a" .. node)
node ..= "z"
print(node, string.format("%*", node))

local function with(event, result)
    return setmetatable({ 1, 2, 3 }, { [event] = function() return result end })
end
local sized = with("__len", 1.5)
print(#sized, rawlen(sized), table.concat(sized), table.getn(sized), select("#", unpack(sized)))
print(pcall(function() return #with("__len", "3") end))
print(pcall(function() return #with("__len", nil) end))

print(pcall(tostring, with("__tostring", 42)))
print(pcall(tostring, with("__tostring", nil)))
print(pcall(tostring, with("__tostring", {})))
print(pcall(function() return `{with("__tostring", true)}` end))
print(pcall(function() return "a" .. with("__tostring", "not used") end))
print(pcall(tostring, setmetatable({}, { __tostring = "not callable" })))
