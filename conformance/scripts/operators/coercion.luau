-- Arithmetic converts strings and concatenation converts numbers; nothing else converts.
print("10" + 5, 5 - "2", "3" * "4", "7" / "2", "7" // "2", "7" % "4", "2" ^ "3", -"2")
print("0x10" + 0, " 12 " + 0, "1e2" + 0, "\t-.5\n" + 0, "inf" + 0, "nan" + 0)
print(1 .. "", 1.5 .. "|" .. -0 .. "|" .. 1e100 .. "|" .. 2 ^ 53 .. "|" .. 1 / 0)
for _, text in { "", " ", "1 2", "1x", "0b1", "1_0", "1i" } do
    print(pcall(function() return text + 1 end))
end

local keyed = { [1] = "number", ["1"] = "string" }
print(keyed[1], keyed["1"], keyed[1.0], keyed["1.0"])
print(string.rep(12, "2"), math.max("3", 2), #tostring(123), string.len(1e15))
