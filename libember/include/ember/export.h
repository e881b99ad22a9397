// Marks what the shared library exports.
#pragma once

#define EMBER_API __attribute__((visibility("default")))
