-- Binding strength and associativity, on variables so that nothing is folded.
local one, two, three = table.unpack({ 1, 2, 3 })
print(one + two * three, (one + two) * three, one - two - three, 12 / two / three)
print(two ^ three ^ two, -two ^ two, two ^ -one, - -two, -three % two, -three // two)
print(7 // two * two, 7 % three * two, two * 7 % three)
print(one .. two + three, one + two .. three, one .. two .. three == "123")
print(not one == two, not (one == two), not nil and one, one < two == true)
print(one or two and nil, (one or two) and nil, nil and one or three, false or nil)
print(#"abc" + one, -#"abc", #"ab" * two)
