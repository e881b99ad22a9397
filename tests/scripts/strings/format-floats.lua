-- Float conversions round as C's do.
print(("%f|%.0f|%.0f|%.2f|%8.3f|%-8.1f|%+.1f|%08.2f"):format(1, 0.5, 1.5, 2.675, math.pi, 1, 1, -1.5))
-- expect: 1.000000|0|2|2.67|   3.142|1.0     |+1.0|-0001.50
print(("%g|%g|%g|%.3g|%#g|%.0e|%G"):format(100000, 1000000, 0.0001, 1234.5, 1, 15, 1e-10))
-- expect: 100000|1e+06|0.0001|1.23e+03|1.00000|2e+01|1E-10
print(("%a|%A|%.1a|%f|%5.1f"):format(1, 0.5, 1.75, math.huge, -math.huge), #("%.99f"):format(1e308))
-- expect: 0x1p+0|0X1P-1|0x1.cp+0|inf| -inf	409
