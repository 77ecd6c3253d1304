#include "support/saving.hpp"

#include <keel/keel.hpp>

#include <catch2/catch_test_macros.hpp>

#include <bitset>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

// Times, bitsets, paths and shared pointers in binary files, and codecs that take the context.

namespace {

using namespace support;
using keel::errc;
namespace chrono = std::chrono;

using ms = chrono::milliseconds;
using float_seconds = chrono::duration<float>;
using double_seconds = chrono::duration<double>;
using frames = chrono::duration<std::int32_t, std::ratio<1, 60>>;

template <class To, class From>
To changed(const From& saved) {
    return value_of(load_as<To>(saved));
}

TEST_CASE("a time is saved as a struct whose field names its unit") {
    struct Span {
        std::int64_t milliseconds;
    };
    struct Ticks {
        std::int32_t ticks_1_60;
    };
    struct Moment {
        std::int64_t milliseconds_since_1970;
    };
    CHECK(bytes_of(ms{90}) == bytes_of(Span{90}));
    CHECK(bytes_of(frames{3}) == bytes_of(Ticks{3}));
    CHECK(bytes_of(chrono::sys_time<ms>{ms{5}}) == bytes_of(Moment{5}));
    CHECK(round_trips(std::vector{ms::min(), ms{0}, ms::max()}));
}

TEST_CASE("a time converts to another unit") {
    CHECK(changed<ms>(chrono::minutes{-2}) == ms{-120'000});
    CHECK(changed<chrono::minutes>(ms{120'000}) == chrono::minutes{2});
    CHECK(changed<frames>(ms{50}) == frames{3});
    CHECK(changed<float_seconds>(ms{100}) == float_seconds{0.1F});
    CHECK(changed<ms>(float_seconds{0.1F}) == ms{100});
    CHECK(changed<ms>(double_seconds{-1.001}) == ms{-1001});
    CHECK(changed<float_seconds>(double_seconds{0.1}) == float_seconds{0.1F});
    CHECK(changed<ms>(chrono::microseconds{9'000'000'000'000'001'000}) ==
          ms{9'000'000'000'000'001});
    CHECK(changed<std::vector<ms>>(std::vector{frames{3}, frames{60}}) ==
          std::vector{ms{50}, ms{1000}});
    CHECK(changed<chrono::sys_time<ms>>(chrono::sys_days{chrono::days{2}}) ==
          chrono::sys_days{chrono::days{2}});
    CHECK(changed<std::variant<int, ms>>(std::variant<frames, int>{frames{6}}) ==
          std::variant<int, ms>{ms{100}});
}

TEST_CASE("a time that another unit would change is refused") {
    CHECK(refused(load_as<chrono::minutes>(ms{90'500}), errc::bad_value,
                  "90500 milliseconds does not fit in minutes"));
    CHECK(refused(load_as<ms>(float_seconds{0.0005F}), errc::bad_value, "does not fit"));
    CHECK(refused(load_as<frames>(chrono::hours{10'000}), errc::bad_value, "does not fit"));
    CHECK(refused(load_as<chrono::nanoseconds>(ms::max()), errc::bad_value, "does not fit"));
    CHECK(refused(load_as<float_seconds>(ms{1'700'000'000'123}), errc::bad_value, "does not fit"));
    CHECK(refused(load_as<ms>(double_seconds{std::numeric_limits<double>::infinity()}),
                  errc::bad_value, "does not fit"));
    CHECK(refused(load_as<chrono::duration<unsigned>>(ms{-1000}), errc::bad_value, "does not fit"));
}

TEST_CASE("a time of another clock or kind is refused, whatever may be skipped") {
    const chrono::sys_time<ms> moment{ms{5}};
    const keel::load_options skipping{.unknown = keel::unknown::skip};
    CHECK(refused(load_as<ms>(moment, {}, skipping), errc::wrong_type, "milliseconds_since_1970"));
    CHECK(refused(load_as<chrono::steady_clock::time_point>(moment), errc::wrong_type,
                  "of_steady_clock"));
    CHECK(refused(load_as<ms>(5), errc::wrong_type, "the file holds i32"));
}

TEST_CASE("a time of steady_clock keeps its count") {
    const std::vector moments{chrono::steady_clock::time_point{ms{5}}};
    CHECK(reloaded(moments) == moments);
}

TEST_CASE("values convert between units of time") {
    CHECK(value_of(keel::value{chrono::minutes{2}}.as<ms>()) == ms{120'000});
    CHECK(refused(keel::value{ms{1}}.as<frames>(), errc::bad_value, "does not fit"));
    CHECK(!keel::value{ms{1}}.as<chrono::sys_time<ms>>());
    CHECK(keel::value{ms{7}}.text() == "{milliseconds: 7}");
}

TEST_CASE("a bitset may change its size unless a set bit is lost") {
    CHECK(round_trips(std::bitset<70>{}.set(69).set(0)));
    CHECK(round_trips(std::bitset<0>{}));
    CHECK(changed<std::bitset<70>>(std::bitset<8>{0x81}) == 0x81);
    CHECK(changed<std::bitset<8>>(std::bitset<70>{0x81}) == 0x81);
    CHECK(changed<std::bitset<8>>(std::vector{false, true}) == 2);
    CHECK(refused(
        load_as<std::bitset<8>>(std::bitset<70>{0x100}, {}, {.unknown = keel::unknown::skip}),
        errc::bad_value, "bit 8 is set in the file, but the bitset has only 8 bits"));
}

TEST_CASE("a path is a string of UTF-8 with forward slashes") {
    const std::filesystem::path level = std::filesystem::path{"levels"} / u8"ch\u00E2teau";
    CHECK(bytes_of(level) == bytes_of(std::string{"levels/ch\xC3\xA2teau"}));
    CHECK(round_trips(std::set<std::filesystem::path>{level, "", "/a//b/"}));
#if !defined(_WIN32)
    CHECK(round_trips(std::filesystem::path{"caf\xE9\\x"}));
#endif
}

TEST_CASE("a Windows path keeps every name") {
    using keel::detail::from_windows_path;
    const auto to_windows = &keel::detail::to_windows_path<std::u16string>;
    CHECK(from_windows_path(std::u16string{u"C:\\a\\\u00E2\U0001F600"}) ==
          "C:/a/\xC3\xA2\xF0\x9F\x98\x80");
    for (const std::u16string& name :
         {std::u16string{u"a/\u20AC\U0001F600"}, std::u16string{u'a', 0xD800},
          std::u16string{u"\\\\?\\C:\\a"}}) {
        CHECK(value_of(to_windows(from_windows_path(name))) == name);
    }
    for (const char* const bad : {"caf\xE9", "\x80", "\xC0\xAF", "\xFF\xFF\xFF\xFF"}) {
        CHECK(refused(to_windows(bad), errc::bad_value, "not UTF-8"));
    }
}

struct Material {
    float roughness = 0;
    std::shared_ptr<Material> base;
};

struct Room {
    std::shared_ptr<Material> floor;
    std::shared_ptr<const Material> wall;
    std::vector<std::shared_ptr<Material>> others;
    std::shared_ptr<float> level;
};

TEST_CASE("shared pointers share again after a load") {
    const auto stone = std::make_shared<Material>(Material{0.5F, std::make_shared<Material>()});
    const auto twin = std::make_shared<Material>(*stone);
    const auto unsaved = std::make_shared<Material>(Material{0.5F, nullptr});
    const std::shared_ptr<float> level{unsaved, &unsaved->roughness};
    const Room room = reloaded(Room{stone, stone, {twin, nullptr}, level});
    CHECK(room.floor == room.wall);
    CHECK(room.floor.use_count() == 2);
    CHECK(room.others[0] != room.floor);
    CHECK(room.others[0]->base == room.floor->base);
    CHECK(room.others[1] == nullptr);
    CHECK(*room.level == 0.5F);
}

TEST_CASE("pointers to a shared value and into it are not saved as two copies") {
    const auto stone = std::make_shared<Material>();
    const Room room{stone, {}, {}, {stone, &stone->roughness}};
    CHECK(refused(keel::to_bytes({}, room), errc::bad_value, "point into the same value"));
    CHECK(refused(keel::clone({}, room), errc::bad_value, "point into the same value"));
}

TEST_CASE("a ring of shared pointers is an error that names its way") {
    const auto first = std::make_shared<Material>();
    first->base = std::make_shared<Material>(Material{1, first});
    CHECK(refused(keel::to_bytes({}, Room{first, {}, {}, {}}), errc::bad_value,
                  "Material.base.base leads back to the same Material"));
    const keel::value ring{first};
    CHECK(ring.text().find("base: {...}") != std::string::npos);
    CHECK(ring != keel::value{first->base});
    first->base.reset();
}

TEST_CASE("a chain of shared pointers is bound by the nesting limit") {
    std::vector<std::shared_ptr<Material>> links{nullptr};
    while (links.size() < 2000) {
        links.push_back(std::make_shared<Material>(Material{0, links.back()}));
    }
    CHECK(refused(keel::to_bytes({}, links.back()), errc::limit_exceeded, "Material"));
    CHECK(reloaded(links)[1999]->base != nullptr); // each link is known before the next
}

TEST_CASE("a unique_ptr or an optional may become a shared_ptr") {
    CHECK(*changed<std::shared_ptr<long>>(std::make_unique<int>(4)) == 4);
    CHECK(changed<std::shared_ptr<long>>(std::optional<int>{}) == nullptr);
    CHECK(refused(load_as<std::shared_ptr<long>>(keel::shared_array<long>{1, 2}), errc::bad_value,
                  "2 values"));
}

TEST_CASE("a value passes a shared pointer on as it is") {
    const auto stone = std::make_shared<Material>();
    CHECK(value_of(keel::value{stone}.as<std::shared_ptr<const Material>>()) == stone);
    CHECK(value_of(keel::value{3}.as<std::shared_ptr<float>>()) != nullptr);
    CHECK(value_of(keel::value{}.as<std::shared_ptr<float>>()) == nullptr);
    CHECK(keel::value{stone}.text() == "{roughness: 0, base: null}");
}

struct Unreadable {
    char letters[4];
};
struct Undefined;

TEST_CASE("a value still holds a shared pointer to what cannot be saved") {
    CHECK(keel::value{std::make_shared<Unreadable>()}.is<std::shared_ptr<Unreadable>>());
    CHECK(keel::value{std::shared_ptr<Undefined>{}}.is<std::shared_ptr<Undefined>>());
    CHECK(keel::value{std::shared_ptr<void>{}}.is<std::shared_ptr<void>>());
}

struct Palette {
    std::map<std::string, int> colors;
};

struct Color {
    int rgb = 0;
    std::string name;

    [[maybe_unused]] friend constexpr auto describe(keel::tag<Color>) {
        return keel::codec(
            [](const Color& color) { return color.name; },
            [](const std::string& key, const Palette& palette) -> keel::result<Color> {
                const auto found = palette.colors.find(key);
                if (found == palette.colors.end()) {
                    return keel::error{errc::bad_value, "no such color"};
                }
                return Color{found->second, key};
            });
    }
};

struct Scaled {
    int size = 0;

    [[maybe_unused]] friend constexpr auto describe(keel::tag<Scaled>) {
        return keel::codec(&Scaled::saved, [](int given, const keel::load_context& context) {
            return Scaled{given * (context.empty() ? 1 : *context.find<const int>())};
        });
    }

    [[nodiscard]] int saved() const { return size; }
};

TEST_CASE("a codec's decode takes services from the load's context") {
    const Palette palette{{{"red", 0xFF0000}}};
    const std::vector<Color> colors{{0, "red"}};
    CHECK(reloaded(colors, {}, {.context = palette})[0].rgb == 0xFF0000);
    CHECK(refused(load_as<std::vector<Color>>(colors), errc::cannot_create, "its codec needs a"));
    CHECK(refused(load_as<Color>(Color{0, "teal"}, {}, {.context = palette}), errc::bad_value,
                  "no such color"));

    const int factor = 3;
    CHECK(reloaded(Scaled{2}).size == 2);
    CHECK(reloaded(Scaled{2}, {}, {.context = factor}).size == 6);
}

} // namespace
