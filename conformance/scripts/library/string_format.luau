-- Each conversion with flags, width and precision.
local function row(formats, values)
    for _, format in formats do
        local cells = {}
        for index, value in values do
            cells[index] = select(2, pcall(string.format, format, value))
        end
        print(format, table.concat(cells, "|"))
    end
end

row({ "%d", "%i", "%5d", "%-5d", "%05d", "%+d", "% d", "%.3d", "%8.3d", "%08.3d", "%.0d", "%+05d" }, { 0, 42, -42, 3.9, -3.9, 2 ^ 53, "7", -7i })
row({ "%u", "%x", "%X", "%#x", "%o", "%#o", "%08x", "%#010X", "%.4x" }, { 0, 255, -1, 2 ^ 32, 2 ^ 63, -1i })
row(
    { "%f", "%.0f", "%.1f", "%.2f", "%#.0f", "%10.3f", "%-10.1f", "%010.2f", "%+f", "%.20f", "%e", "%.0e", "%.2E", "%g", "%G", "%.3g", "%.0g", "%#g", "%.17g", "%12g" },
    { 0, -0, 0.5, 1.5, 2.5, 0.125, 2.675, -1234.5678, 999999.5, 1e-5, 0.0001, 1e21, math.huge, -math.huge }
)
row({ "%s", "%5s", "%-5s", "%.2s", "%5.1s", "%.0s", "%*" }, { "", "abc", "longer than five", 1.5, true, 3i })
row({ "%c", "%3c", "%-3c" }, { 65, 122 })
row({ "%", "%y", "%a", "%F", "%ld", "%5*", "%100d", "%.100f", "%------d", "%d %d", "%* %*", "%%d" }, { 1 })

print(string.format("%q", 'quote " slash \\ newline \n return \r nul \0 tab \t'))
print(#string.format("%s", "a\0b"), #string.format("%c", 0), #string.format("%99.99f", 1e308), #string.format("%5s", ("x"):rep(200)))
print(string.format("%* %* %*", nil, vector.one, "x"), string.format("plain", "unused"))
