#pragma once

#include <keel/engine/report_sinks.hpp>

#include <keel/core/text.hpp>
#include <keel/engine/label.hpp>
#include <keel/io/os.hpp>
#include <keel/io/stdio_file.hpp>

#include <cstdio>
#include <string>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// The open file, and what is needed to go on after a failed write.
struct log_file::state {
    stdio_file file;
    std::string repair;
    /// Whether the last write failed, so that the file may end in the middle of a report.
    bool is_cut = false;
};

log_file::log_file(box<state> opened) noexcept : state_(std::move(opened)) {}
log_file::log_file(log_file&& other) noexcept = default;
log_file& log_file::operator=(log_file&& other) noexcept = default;
log_file::~log_file() = default;

result<log_file> log_file::create(const file_path& path, std::string_view start,
                                  std::string_view repair) {
    result<stdio_file> file = stdio_file::create(path);
    if (!file) {
        return file.error();
    }
    if (const result<void> written = file->write(start.data(), start.size()); !written) {
        return written.error();
    }
    return log_file{box<state>{new state{std::move(*file), std::string{repair}}}};
}

void log_file::write(std::string_view text, const report_record& record) {
    const std::string bytes = concatenate({state_->is_cut ? state_->repair : "", text});
    const result<void> written = state_->file.write(bytes.data(), bytes.size());
    state_->is_cut = !written;
    if (!written) {
        std::fprintf(stderr, "%s\n", written.error().message().c_str());
        print_report(record);
    }
}

/// The text with markup and control characters escaped.
inline std::string html_text(std::string_view text) {
    std::string escaped = printable(text);
    const auto is_markup = [](char letter) {
        return letter == '&' || letter == '<' || letter == '>' || letter == '"' || letter == '\'';
    };
    std::size_t plain = 0;
    while (plain < escaped.size() && !is_markup(escaped[plain])) {
        ++plain;
    }
    const std::string rest = escaped.substr(plain);
    escaped.erase(plain);
    for (const char letter : rest) {
        if (is_markup(letter)) {
            escaped += concatenate({"&#", static_cast<int>(letter), ";"});
        } else {
            escaped += letter;
        }
    }
    return escaped;
}

} // namespace keel::inline KEEL_ABI::detail

namespace keel::inline KEEL_ABI {

void debugger_sink::show(const report_record& record) {
    detail::os::tell_debugger(record.text());
}

result<text_sink> text_sink::create(const file_path& path) {
    result<detail::log_file> file = detail::log_file::create(path, "", "\n");
    if (!file) {
        return file.error();
    }
    return text_sink{std::move(*file)};
}

void text_sink::append(const report_record& record) {
    file_.write(detail::concatenate({record.time_text(), " ", record.text()}), record);
}

result<html_sink> html_sink::create(const file_path& path, std::string_view title) {
    constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<style>
:root { color-scheme: light dark; font: 14px/1.4 system-ui, sans-serif; }
body { max-width: 72em; margin: 2em auto; padding: 0 1em; }
section { margin: .6em 0; padding: .5em .8em; border-left: 5px solid var(--c); background: var(--t); }
.info { --c: #2b6cb0; --t: #2b6cb014; }
.warning { --c: #a86500; --t: #f0a50022; }
.error { --c: #d12d2d; --t: #d12d2d1c; }
.fatal { --c: #9b1fa8; --t: #9b1fa82e; }
h2 { margin: 0 0 .3em; font-size: 1.05em; }
h2 b { margin-right: .3em; padding: .05em .45em; border-radius: 3px; color: #fff; background: var(--c); }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1em; margin: 0; font-family: monospace; }
dt { opacity: .7; }
dt.field { padding-left: 1.5em; }
dd, h2 { margin-left: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
</style>
)";
    const std::string heading = detail::html_text(title);
    const std::string start =
        detail::concatenate({head, "<title>", heading, "</title>\n<h1>", heading, "</h1>\n"});
    result<detail::log_file> file = detail::log_file::create(path, start, "\n</dl>\n</section>\n");
    if (!file) {
        return file.error();
    }
    return html_sink{std::move(*file)};
}

void html_sink::append(const report_record& record) {
    using detail::concatenate;
    using detail::html_text;
    std::string page =
        concatenate({"<section class=\"", to_string(record.level), "\">\n<h2><b>",
                     to_string(record.level), "</b> ", html_text(record.message), "</h2>\n<dl>\n"});
    const auto add = [&page](std::string_view style, std::string_view name,
                             const std::string& text) {
        page += text.empty() ? ""
                             : concatenate({"<dt", style, ">", html_text(name), "</dt><dd>",
                                            html_text(text), "</dd>\n"});
    };
    add("", "time", record.time_text());
    add("", "code", record.code_text());
    add("", "place", concatenate({record.place.file_name(), ":", record.place.line()}));
    add("", "function", record.place.function_name());
    add("", "object", detail::labelled(record.class_name, record.label));
    for (const report_record::field& each : record.fields) {
        add(" class=\"field\"", each.name, each.value);
    }
    file_.write(page + "</dl>\n</section>\n", record);
}

} // namespace keel::inline KEEL_ABI
