// Loads texts. An input is a byte that picks how to load, and then the text. What loads must print,
// load again and print the same.

#include "harness.hpp"
#include "rings.hpp"
#include "zoo.hpp"

#include <keel/archive/loader.hpp>
#include <keel/format/frame.hpp>
#include <keel/json.hpp>
#include <keel/json/comments.hpp>
#include <keel/json/draft_writer.hpp>
#include <keel/json/tape.hpp>
#include <keel/json/text_parser.hpp>
#include <keel/keel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace {

namespace detail = keel::detail;
using fuzz::require;

constexpr keel::limits limits{.nesting = 64, .memory = 64U << 20U};

bool has_a_line_of(const keel::error& failure, std::string_view text) {
    return failure.line().value_or(0) - 1 <=
           static_cast<std::uint64_t>(std::count(text.begin(), text.end(), '\n'));
}

void try_document(const keel::catalog& types, std::string_view text) {
    const auto opened = keel::from_json<keel::document>(types, text, {.limits = limits});
    if (!opened) {
        require(has_a_line_of(opened.error(), text));
        return;
    }
    const std::string printed = keel::to_json({}, *opened).value();
    // The binary form has no comments, and has wide strings as numbers.
    if (!detail::may_have_comments(printed) && printed.find("6string") == std::string::npos &&
        printed.find("2string") == std::string::npos) {
        const auto converted = keel::document::from_bytes(opened->to_bytes().value());
        require(keel::to_json({}, converted.value()).value() == printed);
    }
    require(keel::to_json({}, keel::from_json<keel::document>({}, printed).value()).value() ==
            printed);
}

/// The text of what loads, if anything does. It does as `from_json`, but can reach every object to
/// break its rings.
template <class Root>
keel::result<std::string> reprinted(const keel::catalog& types, std::string_view text,
                                    keel::unknown policy) {
    keel::load_report report;
    const keel::load_options options{.unknown = policy, .report = &report, .limits = limits};
    fuzz::rings made{types};
    detail::temporary<keel::ref<Root>> root;
    const detail::root_target target = detail::root_target::of<keel::ref<Root>>(root);
    const auto load = [&](const detail::frame& message, const detail::draft_writer&) {
        detail::loader in{types, options, detail::loader::scope::file};
        return in.read(message, target).transform([&] { made.hold(in); });
    };
    return detail::text_parser::parse(text, limits)
        .and_then([&](const detail::json_tape& tape) {
            return detail::text_parser{types, tape, options}.read(target.type, load);
        })
        .transform([&] { return keel::to_json(types, *root).value(); });
}

template <class Root>
void try_load(const keel::catalog& types, std::string_view text, keel::unknown policy) {
    const keel::result<std::string> printed = reprinted<Root>(types, text, policy);
    require(printed ? reprinted<Root>(types, *printed, policy).value() == *printed
                    : has_a_line_of(printed.error(), text));
}

/// The strings, words, arrays and objects of something like JSON.
std::vector<std::string_view> parts_of(std::string_view text) {
    std::vector<std::string_view> parts;
    std::vector<std::size_t> open;
    for (std::size_t at = 0; (at = text.find_first_not_of(" \n,:", at)) < text.size(); ++at) {
        std::size_t start = at;
        if (text[at] == '{' || text[at] == '[') {
            open.push_back(at);
            continue;
        }
        if ((text[at] == '}' || text[at] == ']') && !open.empty()) {
            start = open.back();
            open.pop_back();
        } else {
            const bool is_string = text[at] == '"';
            at = std::min(text.find_first_of(is_string ? "\"" : " \n,]}", at + 1), text.size());
            at -= is_string ? 0 : 1;
        }
        parts.push_back(text.substr(start, at + 1 - start));
    }
    return parts;
}

constexpr int ways = 8;

constexpr std::string_view typed = R"({"root": "a", "objects": [ // by hand
{"$id": "a", "$class": "Animal", "name": {"$bytes": "FF"}, "young": ["b"], "song": "s",
 /* above */
 "place": {"y": "NaN"}, "$wires": [{"signal": "moved", "to": "b", "slot": "follow", "order": 1}]},
{"$id": "b", "$class": "Bird", "perch": {"Point": {"x": 1e-3}}, "calls": {"1": "s"}, "mother": "a",
 "marks": ["seen | sold", 2], "history": {"$columns": 0, "$rows": [[1], [2]]},
 "moods": {"": "calm"}}],
"wires": [{"from": "b", "signal": "moved", "to": "a", "slot": "greet", "with": ["hi", "b"],
 "once": true}],
"arrays": {"s": [1, 2.0]}})";

constexpr std::string_view with_instances = R"x({"keel": 2, "root": "a", "objects": [
{"$id": "a", "$class": "Animal", "$prefab": "herd.keel", "$ids": {"c": "calf"}, // an instance
 "$members": {"a/b": "Bird", "a/c": null}, "name": "", "b: age": 3, "place.x": 0.5, "b: song": null,
 "young[after b, c]": ["d"], "mother": {"$weak": "a/e"}, "friends[end]": {"$weak": ["calf", "a/b"]},
 "skin": {"$asset": "s"}, "pet": {"$ref": "d/f"}, "place": {"y": [1, "2"], "z": [{"k": null}, {}]},
 "moods[\"x\"]": {"$type": {"list": "u8"}, "$value": [1]}, "b: $removed": true,
 "$unwire(moved, b, greet)": true,
 "$wires": [{"from": "a/b", "signal": "moved", "to": "d/f", "slot": "greet", "with": [[1], "b"]}]},
{"$id": "d", "$prefab": "herd.keel", "$prefix": "d/"}]})x";

} // namespace

std::vector<std::string> fuzz::seeds() {
    std::vector<std::string> texts{std::string{typed}, std::string{with_instances},
                                   keel::to_json({}, std::vector<first::Point>(17)).value()};
    for (int size = 0; size < 3; ++size) {
        std::string text = keel::to_json(first::types, make_zoo(size)).value();
        std::erase(text, ' ');
        texts.push_back(text);
        texts.push_back(text.substr(0, text.find(",\n\"schema\"")) + "}");
    }
    std::vector<std::string> all;
    for (const std::string& text : texts) {
        for (char way = 0; way < ways; ++way) {
            all.push_back(way + text);
        }
    }
    return all;
}

void fuzz::try_input(std::string_view input) {
    if (input.empty()) {
        return;
    }
    const int way = static_cast<unsigned char>(input[0]) % ways;
    input.remove_prefix(1);
    if (way >= 6) {
        way == 6 ? try_document({}, input) : try_document(first::types, input);
    } else if (way < 3) {
        try_load<first::Animal>(first::types, input, static_cast<keel::unknown>(way));
    } else {
        try_load<second::Animal>(second::types, input, static_cast<keel::unknown>(way - 3));
    }
    require(keel::live_objects() == 0);
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

// Few changes to bytes leave a text JSON, so most here put one part in another's place, or remove
// it.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
    std::minstd_rand random{seed};
    const std::string_view input{reinterpret_cast<const char*>(data), size};
    const std::vector<std::string_view> parts = parts_of(input.substr(size == 0 ? 0 : 1));
    if (parts.empty() || random() % 4 == 0) {
        return LLVMFuzzerMutate(data, size, most);
    }
    const std::string_view old = parts[random() % parts.size()];
    const std::string_view other = parts[random() % parts.size()];
    const auto start = static_cast<std::size_t>(old.data() - input.data());
    std::string changed{input};
    if (const std::size_t comma = input.find_last_of(",[{", start - 1);
        random() % 3 == 0 && comma != std::string_view::npos && input[comma] == ',') {
        changed.erase(comma, start + old.size() - comma);
    } else {
        changed.replace(start, old.size(), other);
    }
    return changed.copy(reinterpret_cast<char*>(data), most);
}
