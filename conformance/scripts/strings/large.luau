--# heavy
-- Strings of megabytes, and one built from thousands of pieces.
local text = ""
for index = 1, 20000 do
    text ..= index .. ","
end
print(#text, text:sub(-12), #text:split(","), select(2, text:gsub("%d+", "")))

local doubled = "ab"
for _ = 1, 22 do doubled ..= doubled end
print(#doubled, doubled == string.rep("ab", 2 ^ 22), ({ [doubled] = "key" })[string.rep("ab", 2 ^ 22)])
print((doubled .. "c"):find("bc", 1, true), doubled:upper():reverse():sub(1, 4), doubled < doubled .. "\0")
print(#string.format("%s|%s", doubled, text), #`{doubled}{doubled}`, #table.concat({ doubled, text }, doubled))
