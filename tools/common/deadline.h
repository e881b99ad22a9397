// What `--timeout` needs beyond the meter, which reads the clock only while the script is running.
// From the deadline on, a timer's signal breaks off waits and kills the script's commands.
#pragma once

#include <chrono>
#include <string>

namespace ember::tools {

// If the process does not end by itself, the handler writes `last_words` on stderr and ends it. It
// does so at once, unless `allow_script_to_stop` has been called.
void start_deadline_timer(std::chrono::nanoseconds timeout, std::string last_words);
// A script that the meter halts has a traceback, and output to flush.
void allow_script_to_stop();

}  // namespace ember::tools
