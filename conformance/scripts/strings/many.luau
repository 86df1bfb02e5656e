--# heavy
-- Each string stays the only one with its text while the set of them grows, and others come and go.

local kept, places = {}, {}
local function name(index)
    return if index % 3 == 0 then `a rather longer name {index}` else `n{index}`
end

local lost = 0
for index = 1, 80_000 do
    kept[index] = name(index)
    places[kept[index]] = index
    local _garbage = `garbage {index}`
    local earlier = index * 7919 % 80_021 % index + 1
    if places[name(earlier)] ~= earlier or name(earlier) ~= kept[earlier] then
        lost += 1
    end
    if index % 9000 == 0 then
        collectgarbage()
    end
end
print(lost)

table.clear(places)
table.move({}, 1, 79_000, 1001, kept)
collectgarbage()
for index = 1, 1000 do
    lost += if name(index) == kept[index] then 0 else 1
end
print(lost)
