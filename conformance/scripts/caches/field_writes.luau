-- A write that has always added or replaced a field meets tables where it must not.
local function setX(subject, value) subject.x = value end
local function warmAdding()
    for step = 1, 250 do setX({}, step) end
end
local function warmReplacing(subject)
    for step = 1, 250 do setX(subject, step) end
    return subject
end
local logging = { __newindex = function(_, key, value) print("__newindex", key, value) end }

warmAdding()
local intercepted = setmetatable({}, logging)
setX(intercepted, "added")
print(rawget(intercepted, "x"))
warmAdding()
print(pcall(setX, table.freeze({}), 1))
warmAdding()
local empty = {}
setX(empty, nil)
print(next(empty))

local record = warmReplacing({ x = 0 })
table.freeze(record)
print(record.x, pcall(setX, record, 1))
local sibling = { x = 0 }
setX(sibling, "not frozen")
print(sibling.x)

local guarded = warmReplacing(setmetatable({ x = 0 }, logging))
setX(guarded, nil)
setX(guarded, "after removal")
print(guarded.x)

-- `__newindex` arrives in a metatable that did not have it.
local meta = {}
for step = 1, 250 do setX(setmetatable({}, meta), step) end
meta.__newindex = logging.__newindex
setX(setmetatable({}, meta), "late")
meta.__newindex = nil
local plain = setmetatable({}, meta)
setX(plain, "stored")
print(plain.x)
