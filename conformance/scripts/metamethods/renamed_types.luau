-- A type that is renamed while a hot loop asks for its name.
local values = { "text", 1, true, print, {}, vector.one }
local counts = {}
for i = 1, 600 do
	if i == 400 then
		getmetatable("").__type = "rope"
	elseif i == 500 then
		getmetatable("").__type = nil
	end
	local name = typeof(values[i % 6 + 1]) .. typeof(tostring(i))
	counts[name] = (counts[name] or 0) + 1
end
print(counts.stringstring, counts.roperope, counts.numberrope, counts.numberstring, counts.vectorrope)

local function name_of(value)
	return typeof(value)
end
local ropes = 0
for i = 1, 600 do
	getmetatable("").__type = if i > 500 then "rope" else nil
	ropes += if name_of(values[1]) == "rope" then 1 else 0
end
print(ropes)
