-- Whatever is done to a table, `#` is a border and the contents match a string-keyed model.
local seed = 7
local function random(limit)
    seed = seed * 16807 % 2147483647
    return seed % limit + 1
end

local subject, model = {}, {}
local badBorders, badValues = 0, 0
for step = 1, 600 do
    local index, choice = random(24), random(10)
    local value = if choice <= 4 then nil elseif choice == 5 and step > 300 then "text" else step
    subject[index], model[`at {index}`] = value, value
    local border = #subject
    if (border > 0 and subject[border] == nil) or subject[border + 1] ~= nil then
        badBorders += 1
    end
    local probe = random(24)
    if subject[probe] ~= model[`at {probe}`] then
        badValues += 1
    end
end
local count = 0
for _ in subject do count += 1 end
print(badBorders, badValues, count, table.maxn(subject))

-- Without holes there is one answer, in whichever order the slots were filled.
local backwards, strided = {}, {}
for index = 40, 1, -1 do backwards[index] = index end
for index = 0, 40 do strided[index * 17 % 41 + 1] = true end
print(#backwards, #strided)
for _ = 1, 25 do backwards[#backwards] = nil end
backwards[#backwards + 1] = "appended"
print(#backwards, backwards[16])
