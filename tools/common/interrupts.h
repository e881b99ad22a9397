// Ctrl-C while a script runs. The first raises an error in the script, so that its variables and
// files are closed; the second ends the process at once.
#pragma once

namespace ember {
class Session;
}

namespace ember::tools {

// For `RunOptions::on_interruptible`.
void send_interrupts_to(Session* session);

// Ends the process by SIGINT if one came that the script did not outlive.
void end_if_interrupted();

}  // namespace ember::tools
