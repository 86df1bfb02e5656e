-- Machine code calls machine code whose registers do not fit in the stack yet, while the collector is due.
local function descend(depth: number): number
	local a, b, c, d, e, f = {}, {}, {}, {}, {}, { depth }
	local below = if depth > 0 then descend(depth - 1) else 0
	return below + #a + #b + #c + #d + #e + f[1]
end

for _, depth in { 5, 5, 40, 200 } do
	print(coroutine.wrap(descend)(depth))
end
