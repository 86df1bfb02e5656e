-- Large weak tables are cleared in steps. Meanwhile an object is either in all of them or in none.
local byId = setmetatable({}, { __mode = "v" })
local byName = setmetatable({}, { __mode = "v" })
local notes = setmetatable({}, { __mode = "k" })
local kept = {}
local count = 300
for id = 1, count do
	local object = { id = id }
	byId[id], byName["n" .. id], notes[object] = object, object, id
	if id % 3 == 0 then
		kept[id] = object
	end
end
local torn = 0
for step = 1, 600 do
	local id = step * 7 % count + 1
	local object = byId[id]
	if object ~= byName["n" .. id] or (object and (notes[object] ~= id or object.id ~= id)) then
		torn += 1
	end
	if not object and step % 5 == 0 then
		object = { id = id }
		byId[id], byName["n" .. id], notes[object] = object, object, id
	end
end
collectgarbage()
local survivors = 0
for object, id in notes do
	survivors += if kept[id] == object and byId[id] == object then 1 else 0
end
print(torn, survivors)
