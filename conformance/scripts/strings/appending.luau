-- Appending never changes a string that something else still holds.
local text, snapshots = "", {}
for index = 1, 300 do
    text ..= string.char(97 + index % 26)
    snapshots[index] = text
end
local wrong = 0
for index, snapshot in snapshots do
    if #snapshot ~= index or snapshot ~= text:sub(1, index) then wrong += 1 end
end
print(wrong, snapshots[5], snapshots[70])

-- Several strings grow from one prefix.
local left, right = text .. "L", text .. "R"
local longer = left .. "1"
left ..= "2"
right ..= right
print(#text, text:sub(-2), left:sub(-3), longer:sub(-3), #right, right:sub(300, 303))
print(snapshots[200] .. "!" == text:sub(1, 200) .. "!", text:sub(200, 202))

-- A prefix ends where it should for functions that scan.
local digits = string.rep("0", 100)
digits ..= "1"
local short = digits
digits ..= "23"
print(tonumber(short), short + 0, tonumber(digits), short < digits, short:find("2"), short:match("%d$"))
print(#string.format("%s", short), buffer.len(buffer.fromstring(short)), loadstring("return " .. short)())

local record = { log = "" }
local captured = ""
local function append(piece)
    record.log ..= piece
    captured = captured .. piece .. "\0"
    appended = piece .. (appended or "")
end
for index = 1, 100 do
    append(index)
    if index % 25 == 0 then collectgarbage("collect") end
end
print(#record.log, record.log:sub(-8), #captured, captured:byte(-1), appended:sub(1, 8))
