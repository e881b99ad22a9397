-- Integer conversions, with flags, width and precision.
print(("%d|%5d|%-5d|%05d|%+d|% d|%.3d|%i"):format(1, 2, 3, -4, 5, 6, 7, 8))
-- expect: 1|    2|3    |-0004|+5| 6|007|8
print(("%x|%X|%#x|%o|%#o|%08x|%c%c"):format(255, 255, 255, 8, 8, 48879, 79, 75))
-- expect: ff|FF|0xff|10|010|0000beef|OK
print(("%d|%x|%d|%d|%%"):format(math.mininteger, -1, 3.0, "12"))
-- expect: -9223372036854775808|ffffffffffffffff|3|12|%
