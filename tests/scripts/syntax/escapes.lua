-- Each escape gives the bytes that the manual says.
print(("\a\b\f\n\r\t\v\\\"\'"):byte(1, -1))
-- expect: 7	8	12	10	13	9	11	92	34	39
print(("\0\00\0001\255\x00\xfF"):byte(1, -1))
-- expect: 0	0	0	49	255	0	255
print(("\u{0}\u{7F}\u{80}\u{7FF}\u{800}"):byte(1, -1))
-- expect: 0	127	194	128	223	191	224	160	128
print(("\u{10FFFF}\u{7FFFFFFF}"):byte(1, -1))
-- expect: 244	143	191	191	253	191	191	191	191	191
print(load('return "a\\\nb"')():byte(1, -1))
-- expect: 97	10	98
print(load('return "a\\z  \n\n  b"')())
-- expect: ab
