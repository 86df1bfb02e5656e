-- A count past 32 bits is converted as the library converts it, and not just truncated.
local function subject()
  local t = { x = 1, y = 2 }
  for i = 1, 3 do t = { x = t.y, y = bit32.lrotate(1, 4294967295) } end
  return t.x
end
for i = 1, 3 do print(subject()) end
