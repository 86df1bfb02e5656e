-- Values held only by a call in progress survive a collection.
local function collect(...)
    collectgarbage("collect")
    return ...
end
local function fresh(text) return { text = text .. "!" } end

print((function(...) collect() return select(2, ...).text end)(fresh("a"), fresh("vararg")))
print(({ fresh("constructor"), collect() })[1].text, string.rep("ab", 30) .. collect("c") .. collect("d"))
print(select(2, pcall(function() error(fresh("error")) end)).text)
print(select(2, xpcall(error, collect, fresh("handler"))).text)
for _, value in { fresh("loop 1"), fresh("loop 2") } do print(collect(value).text) end
for word in string.gmatch(string.rep("word ", 2), string.rep("%a", 4)) do print(collect(word)) end
print(string.gsub(string.rep("xy", 3), "x", function(char) return collect(char:rep(2)) end))

local noisy = { __tostring = function(self) return collect(self.text:upper()) end }
print(`{setmetatable(fresh("one"), noisy)} {setmetatable(fresh("two"), noisy)}`)

local list = {}
for index = 1, 12 do list[index] = fresh(tostring(index * 7 % 12)) end
table.sort(list, function(a, b) return collect(a.text < b.text) end)
print(list[1].text, list[12].text)

-- A function that drops the last reference to itself, and a handler that removes its metatable.
local holder = {}
holder.run = loadstring("local holder, collect = ... holder.run = nil collect() return 'still running'")
print(holder.run(holder, collect))
print(setmetatable({}, {
    __index = function(self, key)
        setmetatable(self, nil)
        return collect(key .. " found")
    end,
}).key)
