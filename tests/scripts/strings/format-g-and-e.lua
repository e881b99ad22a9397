-- %g and %e match C, and accept integers.
print(("%.14g|%.14g|%g|%g"):format(64, 64.0, 2e10, 0.00001))
-- expect: 64|64|2e+10|1e-05
print(("%e|%E"):format(1250, 0.5))
-- expect: 1.250000e+03|5.000000E-01
print(64.0, 1e15, 1 / 3, -0.0)
-- expect: 64.0	1e+15	0.33333333333333	-0.0
