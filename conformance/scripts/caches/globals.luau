-- Hot global reads and writes follow every change to the globals table.
local function read() return setting end
local function write(value) setting = value end
local function after(label, change)
    for _ = 1, 250 do read() end
    change()
    print(label, read())
end

after("defined", function() setting = 1 end)
after("through _G", function() _G.setting = 2 end)
after("raw", function() rawset(_G, "setting", 3) end)
after("table grew", function()
    for index = 1, 200 do _G["filler" .. index] = index end
    setting = 4
end)
after("removed", function() setting = nil end)
after("fallback", function() setmetatable(_G, { __index = { setting = "fallback" } }) end)
after("fallback edited", function() getmetatable(_G).__index.setting = "edited" end)

setmetatable(_G, { __newindex = function(_, key) error(`undeclared {key}`, 0) end })
rawset(_G, "setting", 0)
for step = 1, 250 do write(step) end
write(nil)
print(pcall(write, 1))
setmetatable(_G, nil)

config = { window = { width = 1 } }
local function width() return config.window.width end
for _ = 1, 250 do width() end
config.window.width = 2
print(width())
config.window = { width = 3 }
print(width())

for step = 1, 250 do write(step) end
table.freeze(_G)
print(read(), pcall(write, 0))
