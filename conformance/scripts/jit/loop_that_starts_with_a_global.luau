-- No cache can hold a global that has been removed, and looking for it again in hundreds of places is slow. A loop
-- that starts with another global must still get somewhere.
local source = [[
	gone, last = 1, 2
	local total = 0
	for _ = 1, 3 do ]] .. string.rep("total += gone ", 200) .. [[ end
	gone = nil
	repeat
		local step = last
		total += step
	until total >= 2000
	return total
]]
print(loadstring(source)())
