-- Rounding, ranges and the elementary functions.
for _, x in { 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999999999999994, -0.2, 2 ^ 52 + 1, -0 } do
    print(math.floor(x), math.ceil(x), math.round(x), math.sign(x), math.abs(x), math.modf(x))
end
print(math.fmod(7, 3), math.fmod(-7, 3), math.fmod(7, -3), math.fmod(1, 0), math.frexp(10))
print(math.ldexp(0.625, 4), math.ldexp(1, -1074), math.pow(2, 10), math.sqrt(2), math.sqrt(-1))
print(math.min(3, 1, 2), math.max(3, 1, 5, 2), math.min(0, -0), math.max(0 / 0, 1), math.max(1, 0 / 0))
print(math.clamp(5, 1, 3), math.clamp(-5, 1, 3), math.clamp(2, 2, 2), pcall(math.clamp, 1, 3, 2))
print(math.lerp(10, 20, 0.25), math.lerp(0.1, 0.7, 1), math.lerp(0, 1, 2), math.map(5, 0, 10, 100, 200), math.map(1, 2, 2, 0, 1))
print(math.log(8, 2), math.log(1000, 10), math.log(81, 3), math.log(0), math.log10(0.001), math.exp(0))
print(math.deg(math.pi), math.rad(90), math.atan2(0, -1), math.atan2(-0, -1))
for _, name in { "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "log" } do
    print(name, string.format("%.14g", math[name](0.75)))
end
print(math.pi, math.tau, math.e, math.phi, math.sqrt2, math.huge, math.nan)
print(math.isnan(math.nan), math.isinf(-math.huge), math.isfinite(1e308), math.isfinite(math.nan))
