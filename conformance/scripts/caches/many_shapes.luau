-- One site meets many layouts, many metatables, and layouts that die.
local function total(subject) return subject.a + subject.b end
local sum = 0
for index = 1, 300 do
    local subject = {}
    for padding = 1, index % 7 do subject["pad" .. index + padding] = 0 end
    if index % 2 == 0 then
        subject.a, subject.b = index, 1
    else
        subject.b, subject.a = 1, index
    end
    sum += total(subject)
    if index % 50 == 0 then collectgarbage("collect") end
end
print(sum)

-- A metatable per object: each may take the address of a collected one.
local function make(id)
    return setmetatable({ a = id }, { __index = { b = -2 * id, id = function() return id end } })
end
local wrong = 0
for id = 1, 300 do
    local object = make(id)
    if object:id() ~= id or total(object) ~= -id then wrong += 1 end
    if id % 20 == 0 then collectgarbage("collect") end
end
print(wrong)

-- An allocation site whose tables grow to different sizes.
local function grown(fields)
    local subject = { a = 1 }
    for index = 1, fields do subject["f" .. index] = index end
    return subject
end
for _, fields in { 0, 40, 1, 70, 0, 3 } do
    local count, subject = 0, grown(fields)
    for _ in subject do count += 1 end
    print(count, subject.f1, subject.f40)
end
