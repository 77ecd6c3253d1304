#pragma once

// Files as text, for git and for people: see docs/text.md. keel.hpp leaves this out, because its
// bodies need RapidJSON.
//
// The other files of json/ are internal. To read them, start from these:
//
//   text_saver       From a value to its text, through `saved_message`, `text_printer` and
//                    `value_printer`.
//   text_loader      From a text to its value, through `text_parser` and `value_parser`.
//   tape             Parsed JSON.
//   draft            The types of a text that is being read.
//   instance_parser  Instances of prefabs, with `instance_printer` for the other direction.
//   comment_keeper   How comments last through a load and a save.

#include <keel/json/catalog_export.hpp>
#include <keel/json/file_checker.hpp>
#include <keel/json/live_text.hpp>
#include <keel/json/text.hpp>
#include <keel/stream.hpp>
