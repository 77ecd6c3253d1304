#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <string>
#include <string_view>
#include <utility>

namespace {

struct Stats {
    int health, gold, cache;

    friend constexpr auto describe(keel::tag<Stats>) {
        return keel::member<&Stats::cache>().transient();
    }
};

class Sign {
public:
    [[nodiscard]] std::string_view text() const { return text_; }
    void set_text(std::string text) { text_ = std::move(text); }

    friend constexpr auto describe(keel::tag<Sign>) {
        return keel::property<&Sign::text, &Sign::set_text>("text");
    }

private:
    std::string text_;
};

TEST_CASE("a struct that describes only a transient member keeps its other fields") {
    const Stats loaded = support::reloaded(Stats{7, 99, 5});
    CHECK((loaded.health == 7 && loaded.gold == 99 && loaded.cache == 0));
}

TEST_CASE("a getter may return a view of a string") {
    Sign sign;
    sign.set_text("exit");
    CHECK(support::reloaded(sign).text() == "exit");
}

} // namespace
