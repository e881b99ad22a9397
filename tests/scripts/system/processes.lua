-- flags: --allow-run --allow-env
-- Commands report how they ended, and pipes carry their output.
print(os.execute("exit 3"))
-- expect: nil	exit	3
print(os.execute("true"))
-- expect: true	exit	0
local pipe = io.popen("echo piped; exit 2")
print(pipe:read("l"), pipe:close())
-- expect: piped	nil	exit	2
print(os.getenv("EMBER_TEST_UNSET_VARIABLE"), type(os.getenv("PATH")))
-- expect: nil	string
