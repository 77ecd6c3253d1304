#include "support/assertion.hpp"
#include "support/no_leaks.hpp"
#include "support/results.hpp"
#include "support/saving.hpp"

#include <keel/engine/report_sinks.hpp>
#include <keel/engine/reporter.hpp>
#include <keel/stream.hpp>

#include <catch2/catch_test_macros.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <random>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>
#include <vector>

#if defined(KEEL_TEST_CAN_FORK)
#include <sys/resource.h>
#endif

namespace {

using keel::make;
using keel::ref;
using keel::report;
using keel::report_record;
using keel::severity;
using support::value_of;

struct FontData {
    std::string path;
    std::vector<int> sizes;
};

class Font : public keel::object<Font, FontData> {};

class Title : public keel::object<Title, Font> {
public:
    ~Title() override { in_destructor(*this); }

    [[nodiscard]] int width() const { return 7; }
    void set_width(int) {}

    ref<Font> fallback;
    int uses = 2;
    std::function<void(const Title&)> in_destructor = [](const Title&) {};

    friend constexpr auto describe(keel::tag<Title>) {
        return keel::members(keel::member<&Title::fallback>(),
                             keel::property<&Title::width, &Title::set_width>("width"),
                             keel::member<&Title::uses>().transient(),
                             keel::member<&Title::in_destructor>().transient());
    }
};

/// Counts the calls of its getter.
class Gauge : public keel::object<Gauge> {
public:
    [[nodiscard]] int level() const { return ++reads; }
    void set_level(int) {}

    mutable int reads = 0;

    friend constexpr auto describe(keel::tag<Gauge>) {
        return keel::members(keel::property<&Gauge::level, &Gauge::set_level>("level"),
                             keel::member<&Gauge::reads>().transient());
    }
};

struct calling_sink : keel::report_sink {
    explicit calling_sink(std::function<void(const report_record&)> function)
        : call(std::move(function)) {}
    void write(const report_record& record) override { call(record); }

    std::function<void(const report_record&)> call;
};

std::size_t count_of(std::string_view part, std::string_view text) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) {
        ++count;
    }
    return count;
}

std::string contents_of(const std::filesystem::path& path) {
    std::ifstream file{path, std::ios::binary};
    std::string text;
    std::getline(file, text, '\xFF'); // no log has that byte
    CHECK(file.eof());
    return text;
}

struct logging : support::no_leaks {
    logging() {
        std::filesystem::create_directory(folder);
        log->add(calling_sink{[this](const report_record& each) { records.push_back(each); }});
    }

    ~logging() {
        log.reset();
        std::filesystem::remove_all(folder);
    }

    void add_files(std::string_view title = "Log") const {
        log->add(value_of(keel::text_sink::create(text_file)));
        log->add(value_of(keel::html_sink::create(page, title)));
    }

    std::filesystem::path folder = std::filesystem::temp_directory_path() /
                                   ("keel_logs_" + std::to_string(std::random_device{}()));
    std::filesystem::path text_file = folder / "log.txt";
    std::filesystem::path page = folder / "log.html";
    keel::catalog types{keel::registry<Font, Title>{}};
    std::vector<report_record> records;
    std::unique_ptr<keel::reporter> log = std::make_unique<keel::reporter>(types);
    ref<Font> font = make<Font>();
};

TEST_CASE_METHOD(logging, "a label is the object's own, and is not saved or copied") {
    CHECK(keel::get_label(*font).empty());
    keel::set_label(*font, "first");
    keel::set_label(*font, "second");
    CHECK(keel::get_label(*font) == "second");
    CHECK(keel::get_label(*make<Font>(*font)).empty());
    CHECK(keel::get_label(*support::reloaded(font, types)).empty());
}

TEST_CASE_METHOD(logging, "an object that is ending has no label, even while it waits its turn") {
    std::string labels;
    ref<Title> chain;
    for (int index = 0; index < 300; ++index) {
        const ref<Title> next = make<Title>();
        keel::set_label(*next, "x");
        next->fallback = std::exchange(chain, next);
    }
    // Where the destructors have nested deeply enough, these two wait in a queue.
    const auto ask = [&](Title& title) {
        ref<Title> first = make<Title>();
        ref<Title> second = make<Title>();
        const Title* const address = second.get();
        bool has_ended = false;
        second->in_destructor = [&](const Title&) { has_ended = true; };
        first.reset();
        second.reset();
        if (!has_ended) {
            labels += keel::get_label(*address);
            const_cast<Title*>(address)->in_destructor = [](const Title&) {};
        }
        labels += keel::get_label(title);
    };
    for (Title* each = chain.get(); each != nullptr;
         each = keel::cast<Title>(each->fallback.get())) {
        each->in_destructor = [&ask, each](const Title&) { ask(*each); };
    }
    chain.reset();
    CHECK(labels.empty());
}

TEST_CASE_METHOD(logging, "a report has its place, code, object and fields, and gives its code") {
    const ref<Title> title = make<Title>();
    title->path = "serif.ttf";
    title->sizes = {8, 12};
    title->fallback = font;
    keel::set_label(*title, "heading");
    const std::error_code code{ENOENT, std::generic_category()};
    const std::source_location here = std::source_location::current();
    CHECK(report(severity::error, static_cast<Font&>(*title), "cannot open", code) == code);
    REQUIRE(records.size() == 1);
    CHECK(records[0].text() ==
          keel::detail::concatenate({here.file_name(), ":", here.line() + 1,
                                     ": error: cannot open\n  code: ", code.message(),
                                     " (generic 2)\n  function: ", here.function_name(), R"(
  object: Title "heading"
    path = "serif.ttf"
    sizes = [8, 12]
    fallback = Font
    width = 7
    uses = 2
)"}));
}

TEST_CASE_METHOD(logging, "a report needs no object or code, and gives a keel error back") {
    const keel::error failure{keel::errc::damaged, "cut short"};
    static_assert(std::is_void_v<decltype(report(severity::error, "no code to return"))>);
    report(severity::fatal, "and yet it goes on");
    CHECK(count_of("\n", records.back().text()) == 2);
    const keel::result<int> returned = report(severity::warning, failure);
    CHECK(support::refused(returned, keel::errc::damaged, "cut short"));
    CHECK(records.back().code_text() == "damaged (keel 5)");
    CHECK(report(severity::info, *font, failure).reason() == "cut short");
    CHECK(records.back().class_name == "Font");
}

TEST_CASE_METHOD(logging, "a negative code is in hex, and the time is in UTC") {
    CHECK(report(severity::error, "lost", {static_cast<int>(0x887A0005U), std::system_category()}));
    CHECK(records[0].code_text().ends_with("(system 0x887A0005)"));
    records[0].time =
        std::chrono::system_clock::time_point{std::chrono::milliseconds{1'709'251'199'007}};
    CHECK(records[0].time_text() == "2024-02-29 23:59:59.007Z");
    records[0].time = std::chrono::system_clock::time_point{std::chrono::milliseconds{-1}};
    CHECK(records[0].time_text() == "1969-12-31 23:59:59.999Z");
    records[0].time = std::chrono::sys_days{std::chrono::year{2100} / 3 / 1};
    CHECK(records[0].time_text() == "2100-03-01 00:00:00.000Z");
}

TEST_CASE_METHOD(logging, "a long field is cut at 200 bytes, between two characters") {
    for (int index = 0; index < 1000; ++index) {
        font->path += "\xE2\x82\xAC";
    }
    font->sizes.resize(1'000'000);
    report(severity::info, *font, "long");
    CHECK(records[0].fields[0].value == "\"" + font->path.substr(0, 198) + "...");
    CHECK(records[0].fields[1].value.size() == 203);
    font->path.assign(1000, '\x80');
    report(severity::info, *font, "long, and not UTF-8");
    CHECK(records[1].fields[0].value.size() == 203);
    CHECK(records[1].fields[0].value.starts_with(R"("\x80\x80)"));
}

TEST_CASE_METHOD(logging, "reports go to the newest reporter, and to a sink from its least up") {
    auto newer = std::make_unique<keel::reporter>();
    std::string seen;
    newer->add(calling_sink{[&](const report_record& each) {
                   seen += each.message;
                   CHECK(each.class_name == "Font");
                   CHECK(each.fields.empty());
               }},
               severity::warning);
    newer->add(keel::debugger_sink{});
    report(severity::info, *font, "i");
    report(severity::warning, *font, "w");
    report(severity::fatal, *font, "f");
    CHECK(seen == "wf");
    CHECK(records.empty());
    SECTION("the older takes over") {
        newer.reset();
        report(severity::info, "back");
        CHECK(records.size() == 1);
    }
    SECTION("the older may end first") {
        log.reset();
        report(severity::error, *font, "e");
        CHECK(seen == "wfe");
    }
}

TEST_CASE("an object's fields are read only for a report that some sink takes") {
    const keel::catalog types{keel::registry<Gauge>{}};
    keel::reporter log{types};
    log.add(calling_sink{[](const report_record&) {}}, severity::warning);
    const ref<Gauge> gauge = make<Gauge>();
    report(severity::info, *gauge, "passed over");
    CHECK(gauge->reads == 0);
    report(severity::warning, *gauge, "taken");
    CHECK(gauge->reads != 0);
}

TEST_CASE_METHOD(logging, "a reporter may outlive its catalog") {
    keel::reporter newer{keel::catalog{keel::registry<Font>{}}};
    std::size_t fields = 0;
    newer.add(calling_sink{[&](const report_record& record) { fields = record.fields.size(); }});
    report(severity::info, *make<Font>(), "seen");
    CHECK(fields == 2);
}

TEST_CASE_METHOD(logging, "a sink may destroy its reporter, whose later sinks are not called") {
    static std::unique_ptr<keel::reporter> newer;
    struct closing_sink : keel::report_sink {
        void write(const report_record&) override { newer.reset(); }
    };
    bool was_called = false;
    newer = std::make_unique<keel::reporter>();
    newer->add(closing_sink{});
    newer->add(calling_sink{[&](const report_record&) { was_called = true; }});
    report(severity::info, "last");
    CHECK(newer == nullptr);
    CHECK_FALSE(was_called);
}

TEST_CASE_METHOD(logging, "a sink may add another") {
    int calls = 0;
    log->add(calling_sink{[&](const report_record&) {
        log->add(calling_sink{[&](const report_record&) { ++calls; }});
    }});
    report(severity::info, "one");
    report(severity::info, "two");
    CHECK(calls == 1);
}

#if defined(__cpp_exceptions)
TEST_CASE_METHOD(logging, "reports go on after a sink throws") {
    log->add(calling_sink{[](const report_record&) { throw std::runtime_error{"no"}; }},
             severity::fatal);
    CHECK_THROWS(report(severity::fatal, "one"));
    report(severity::info, "two");
    CHECK(records.size() == 2);
}
#endif

TEST_CASE_METHOD(logging, "a log starts empty, and one that cannot be created names its file") {
    std::ofstream{text_file} << "old";
    add_files();
    CHECK(contents_of(text_file).empty());
    CHECK(support::refused(keel::html_sink::create(folder / "no" / "log.html"),
                           keel::errc::file_not_found, "log.html: cannot write the file"));
    CHECK(support::refused(keel::text_sink::create(folder), keel::errc::io_failed, "cannot write"));
}

const std::string hostile =
    std::string{"</dd><script>'\"&\r\nforged\x1B[2J\x7F"} + '\0' +
    "\xC2\x9B \x9B\xFF\xC0\xAF\xED\xA0\x80\xE2\x80\xA8\xE2\x80\xAE\xE2\x80\xAC\xF0\x9F";

bool is_plain_ascii(std::string_view text) {
    return std::ranges::all_of(
        text, [](char each) { return each == '\n' || (each >= ' ' && each <= '~'); });
}

TEST_CASE_METHOD(logging, "no label, message, field or title can forge a line or a tag") {
    add_files(hostile);
    font->path = hostile;
    keel::set_label(*font, hostile);
    report(severity::error, *font, hostile);
    CHECK(records[0].label == hostile);

    const std::string text = contents_of(text_file);
    CHECK(text == records[0].time_text() + " " + records[0].text());
    CHECK(is_plain_ascii(text));
    CHECK(count_of("\\x0D\\x0Aforged\\x1B", text) == 3);
    CHECK(count_of("\n", text) == count_of("\n  ", text) + 1);

    const std::string html = contents_of(page);
    CHECK(is_plain_ascii(html));
    CHECK(count_of("<script", html) == 0);
    CHECK(count_of("&#60;script&#62;", html) == 5);
    CHECK(count_of("<dd>", html) == count_of("</dd>", html));
}

TEST_CASE_METHOD(logging, "text in any language stays as it is") {
    add_files();
    const std::string greeting = "h\xC3\xA9 \xE4\xB8\x96\xE7\x95\x8C \xF0\x9F\x98\x80";
    report(severity::info, greeting);
    CHECK(count_of(greeting, contents_of(text_file) + contents_of(page)) == 2);
}

TEST_CASE_METHOD(logging, "a log that is cut at any byte has every report before the cut") {
    add_files();
    std::vector<std::string> pages;
    std::vector<std::string> texts;
    for (const severity level :
         {severity::info, severity::warning, severity::error, severity::fatal}) {
        report(level, *font, "<!-- <style>");
        pages.push_back(contents_of(page));
        texts.push_back(contents_of(text_file));
        CHECK(count_of("<section class=\"" + std::string{to_string(level)}, pages.back()) == 1);
    }
    for (const std::vector<std::string>& stages : {pages, texts}) {
        for (std::size_t size = 0; size <= stages.back().size(); ++size) {
            const std::string_view cut = std::string_view{stages.back()}.substr(0, size);
            REQUIRE(std::ranges::all_of(stages, [&](const std::string& stage) {
                return stage.size() > size || cut.starts_with(stage);
            }));
        }
    }
    // Nothing that is open at a cut can hide what came before it.
    CHECK(count_of("<style>", pages.back()) == 1);
    CHECK(count_of("<!--", pages.back()) == 0);
    CHECK(pages.back().ends_with("</section>\n"));
}

#if defined(KEEL_TEST_CAN_FORK)

/// What `work` writes to stderr, in a child process that is then killed.
std::string stderr_of(const std::function<void()>& work) {
    std::array<int, 2> ends{};
    REQUIRE(::pipe(ends.data()) == 0);
    const pid_t child = ::fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        ::dup2(ends[1], STDERR_FILENO);
        work();
        ::raise(SIGKILL);
    }
    ::close(ends[1]);
    std::string text;
    for (char letter = 0; ::read(ends[0], &letter, 1) == 1;) {
        text += letter;
    }
    ::close(ends[0]);
    int status = 0;
    REQUIRE(::waitpid(child, &status, 0) == child);
    CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return text;
}

TEST_CASE_METHOD(logging, "the logs of a process that is killed have its last report") {
    add_files();
    stderr_of([] { report(severity::fatal, "last words"); });
    CHECK(count_of("last words", contents_of(text_file)) == 1);
    CHECK(count_of("last words", contents_of(page)) == 1);
    CHECK(contents_of(page).ends_with("</section>\n"));
}

TEST_CASE_METHOD(logging, "stderr takes the reports that no sink can, and escapes them") {
    const std::string text = stderr_of([&] {
        log->add(calling_sink{[](const report_record&) { report(severity::info, "inside"); }});
        report(severity::info, "taken");
        log = std::make_unique<keel::reporter>(types);
        font->path = hostile;
        keel::set_label(*font, hostile);
        report(severity::info, *font, "sinkless" + hostile);
        log.reset();
        report(severity::info, "alone");
    });
    CHECK(count_of("taken", text) == 0);
    for (const char* const message : {"info: inside", "info: sinkless", "info: alone"}) {
        CHECK(count_of(message, text) == 1);
    }
    CHECK(is_plain_ascii(text));
    CHECK(count_of("\\x0Aforged", text) == 3);
}

TEST_CASE("a sink may end the program, though that destroys a static reporter") {
    const std::string text = stderr_of([] {
        ::alarm(30);
        std::atexit([] { ::raise(SIGKILL); }); // before the exit reaches Catch2's statics
        static keel::reporter log;
        log.add(keel::stderr_sink{});
        log.add(calling_sink{[](const report_record&) { std::exit(EXIT_FAILURE); }});
        report(severity::fatal, "the end");
    });
    CHECK(count_of("fatal: the end", text) == 1);
}

TEST_CASE_METHOD(logging, "on a full disk a report goes to stderr, and the log mends afterwards") {
    log->add(value_of(keel::text_sink::create(text_file)));
    const std::string text = stderr_of([] {
        std::signal(SIGXFSZ, SIG_IGN);
        rlimit before{};
        ::getrlimit(RLIMIT_FSIZE, &before);
        const rlimit full{10, before.rlim_max};
        ::setrlimit(RLIMIT_FSIZE, &full);
        report(severity::error, "no room");
        ::setrlimit(RLIMIT_FSIZE, &before);
        report(severity::error, "room again");
    });
    CHECK(count_of("log.txt: cannot write the file", text) == 1);
    CHECK(count_of("error: no room", text) == 1);
    CHECK(count_of("error: room again", contents_of(text_file)) == 1);
    CHECK(count_of("\n2", contents_of(text_file)) == 1);
    if (std::filesystem::exists("/dev/full")) {
        CHECK(
            support::refused(keel::html_sink::create("/dev/full"), keel::errc::io_failed, "space"));
    }
}

#endif

} // namespace
