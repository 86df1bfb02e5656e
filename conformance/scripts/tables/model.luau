--# heavy
-- Random operations on a table, checked against two plain lists of keys and values.
local objects = {}
for i = 1, 40 do
	objects[i] = {}
end
local names = { "x", "y", "z", "name", "next", "value", "left", "right" }
local function randomKey(style, range)
	local kind = if style == 6 then math.random(5) else style
	local n = math.random(range)
	if kind == 1 then
		return n
	elseif kind == 2 then
		return if n % 2 == 0 then names[n % #names + 1] else "k" .. n
	elseif kind == 3 then
		return n / 2 - 5
	elseif kind == 4 then
		return objects[n % #objects + 1]
	end
	return string.rep("long", 15) .. n
end
local function randomValue(style)
	local kind = math.random(10)
	return if kind <= style then nil elseif kind < 9 then math.random(100) else { kind }
end

math.randomseed(2027)
local checks = 0
for _ = 1, 400 do
	local t, keys, values = if math.random(3) == 1 then table.create(math.random(20)) else {}, {}, {}
	local style, range, holes = math.random(6), 2 ^ math.random(9), math.random(0, 5)
	local function record(key, value)
		local at = table.find(keys, key)
		if at and value == nil then
			table.remove(keys, at)
			table.remove(values, at)
		elseif value ~= nil then
			keys[at or #keys + 1], values[at or #values + 1] = key, value
		end
	end
	for step = 1, math.random(400) do
		local choice, value = math.random(100), randomValue(holes)
		if choice <= 70 then
			local key = randomKey(style, range)
			t[key] = value
			record(key, value)
		elseif choice <= 88 then
			record(#t + 1, value)
			table.insert(t, value)
		elseif choice <= 95 then
			record(if #t > 0 then #t else -1e9, nil)
			table.remove(t)
		elseif choice <= 97 then
			local from, count, to = math.random(range), math.random(0, 12), math.random(range)
			local moved = table.pack(table.unpack(t, from, from + count - 1))
			table.move(t, from, from + count - 1, to)
			for i = 1, count do
				record(to + i - 1, moved[i])
			end
		elseif choice <= 99 then
			t = table.clone(t)
		elseif step % 4 == 0 then
			table.clear(t)
			keys, values = {}, {}
		end
		local border = #t
		assert((border == 0 or t[border] ~= nil) and t[border + 1] == nil, "not a border")
		if step % 16 == 0 then
			local seen, key, prefix = 0, nil, true
			for k, v in t do
				seen += 1
				prefix = prefix and t[seen] ~= nil
				key = next(t, key)
				assert(k == key and values[table.find(keys, k)] == v and t[k] == v, "wrong entry")
				assert(not prefix or k == seen, "the keys from 1 do not come first")
			end
			assert(seen == #keys and next(t, key) == nil, "wrong count")
			checks += 1
		end
	end
end
print(checks)
