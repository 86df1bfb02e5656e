-- A dead table's large array is freed after its small dictionary's cell may have been reused.
local function make(size)
	local t = table.create(size, "x")
	t[-1], t[0.5] = true, true
	return t
end
local total = 0
for round = 1, 40 do
	local t = make(200)
	total += #t
	for _ = 1, 10 do
		local filler = buffer.create(70)
		buffer.fill(filler, 0, 255)
	end
	if round % 8 == 0 then
		collectgarbage()
	end
end
print(total)
