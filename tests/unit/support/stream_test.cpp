// The framing of streams: round trips, cut-off and damaged input, failure markers.
#include <bit>
#include <boost/test/unit_test.hpp>
#include <limits>
#include <random>

#include "support/stream_reader.h"
#include "support/stream_writer.h"
#include "support/text.h"

namespace ember {
namespace {

using Strings = std::vector<std::string>;

// A small format to put inside the framing: a list of strings.
std::string write_strings(const Strings& strings, const Source& source, StreamForm form,
                          bool strip = false) {
  std::string bytes;
  StreamWriter writer(bytes, form, strip);
  writer.begin(StreamKind::tokens, std::make_shared<Source>(source));
  if (writer.is_binary()) writer.varint(strings.size());
  for (const auto& string : strings) {
    if (writer.is_binary()) {
      writer.string(string);
    } else {
      writer.quoted(string);
      writer.write(" ; a comment\n");
    }
  }
  writer.finish();
  return bytes;
}

std::pair<Strings, SourcePointer> read_strings(std::string_view bytes,
                                               StreamKind kind = StreamKind::tokens) {
  StreamReader reader(bytes, "=dump");
  const SourcePointer source = reader.begin(kind);
  Strings strings;
  if (reader.is_binary()) {
    for (auto count = reader.bounded(); count > 0; --count) strings.emplace_back(reader.string());
  } else {
    while (reader.scanner().next_line()) strings.push_back(reader.scanner().quoted());
  }
  reader.finish();
  return {strings, source};
}

Diagnostic failure_of(std::string_view bytes, StreamKind kind = StreamKind::tokens) {
  try {
    read_strings(bytes, kind);
  } catch (const DiagnosticError& error) {
    return error.diagnostic;
  }
  return {.kind = DiagnosticKind::internal, .message = "accepted"};
}

BOOST_AUTO_TEST_SUITE(streams)

BOOST_AUTO_TEST_CASE(any_bytes_survive_both_forms) {
  std::mt19937 random(1);
  const auto random_bytes = [&](std::size_t longest) {
    std::string bytes(random() % longest, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    return bytes;
  };
  for (int round = 0; round < 40; ++round) {
    const Source source{random_bytes(20), round == 0 ? "" : random_bytes(100'000)};
    const Strings strings = {random_bytes(10), "", random_bytes(70'000), "é;\"\n.end\n"};
    const auto form = round % 2 == 0 ? StreamForm::text : StreamForm::binary;
    const auto [read, carried] = read_strings(write_strings(strings, source, form));
    BOOST_CHECK(read == strings);
    BOOST_CHECK(carried->name == source.name && carried->text == source.text);
  }
}

BOOST_AUTO_TEST_CASE(numerals_keep_their_bits) {
  std::mt19937_64 random(2);
  std::vector<Unsigned> patterns = {0,
                                    1,
                                    Unsigned{1} << 63,
                                    0x7FF0ULL << 48,
                                    0xFFF8ULL << 48,
                                    0x7FF8ULL << 48,
                                    0x7FF1ULL << 48,
                                    0x3FF0ULL << 48};
  for (int round = 0; round < 2000; ++round) patterns.push_back(random());
  for (const Unsigned bits : patterns) {
    const auto as_float = parse_exact_numeral(exact_numeral(std::bit_cast<double>(bits)));
    BOOST_REQUIRE(std::bit_cast<Unsigned>(std::get<double>(as_float.value())) == bits);
    const auto integer = static_cast<Integer>(bits);
    BOOST_REQUIRE(parse_exact_numeral(exact_numeral(integer)) == Number(integer));
  }
}

BOOST_AUTO_TEST_CASE(stripping_leaves_the_source_out) {
  for (const auto form : {StreamForm::text, StreamForm::binary}) {
    const std::string bytes = write_strings({}, {"secret()", "secret()"}, form, true);
    BOOST_CHECK(bytes.find("secret") == std::string::npos);
    BOOST_CHECK(!read_strings(bytes).second->text);
  }
}

BOOST_AUTO_TEST_CASE(a_cut_off_stream_is_never_a_shorter_one) {
  for (const auto form : {StreamForm::text, StreamForm::binary}) {
    const std::string bytes = write_strings({"a", "b"}, {"@f", "x\ny\n"}, form);
    const std::size_t needed = bytes.size() - (form == StreamForm::text ? 1 : 0);
    for (std::size_t size = 0; size < needed; ++size) {
      BOOST_CHECK_EQUAL(failure_of(bytes.substr(0, size)).message,
                        "damaged stream: truncated before its end mark");
    }
    BOOST_CHECK(failure_of(bytes + bytes).kind == DiagnosticKind::damaged_stream);
  }
}

BOOST_AUTO_TEST_CASE(every_flipped_bit_of_a_binary_stream_is_noticed) {
  const std::string bytes = write_strings({"a", "b"}, {"@f", "x"}, StreamForm::binary);
  for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    std::string damaged = bytes;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << bit % 8));
    BOOST_CHECK(failure_of(damaged).message != "accepted");
  }
}

BOOST_AUTO_TEST_CASE(a_failure_marker_carries_the_status_from_any_point) {
  for (const auto form : {StreamForm::text, StreamForm::binary}) {
    for (const std::size_t size : {0, 100'000}) {
      std::string bytes;
      StreamWriter writer(bytes, form);
      writer.begin(StreamKind::tokens, nullptr);
      writer.varint(1);
      writer.string(std::string(size, 'x'));
      writer.fail(2);
      BOOST_CHECK_EXCEPTION(read_strings(bytes), UpstreamFailure,
                            [](const auto& failure) { return failure.status == 2; });
    }
  }
}

BOOST_AUTO_TEST_CASE(the_wrong_kind_names_every_missing_stage) {
  BOOST_CHECK_EQUAL(failure_of("return 1", StreamKind::bytecode).help,
                    "pass it through `ember-lex | ember-parse | ember-compile` first");
  BOOST_CHECK_EQUAL(failure_of("ember bytecode v1\n.end\n").help, "give it to ember-vm instead");
  BOOST_CHECK(detect_stream("{\n \"ember\": \"ast\"}").form == StreamForm::json);
  BOOST_CHECK(detect_stream("ember \"tokens\"").kind == StreamKind::source);
}

BOOST_AUTO_TEST_CASE(hand_written_text_is_read_and_its_mistakes_are_located) {
  const auto read = read_strings(
                        "\xEF\xBB\xBF"
                        "ember tokens v1\r\n\r\n  'a\\65'\r\n.end")
                        .first;
  BOOST_CHECK(read == Strings{"aA"});
  const Diagnostic mistake = failure_of("ember tokens v1\n\"a\" oops\n.end\n");
  BOOST_CHECK_EQUAL(lua_message(mistake), "dump:2: expected the end of the line, found `oops`");
  BOOST_CHECK(mistake.location.span == (Span{20, 24, 2}));
}

BOOST_AUTO_TEST_CASE(chunk_names_are_shortened_as_lua_does) {
  BOOST_CHECK_EQUAL(short_source_name("x = 1\ny = 2"), "[string \"x = 1...\"]");
  BOOST_CHECK_EQUAL(short_source_name(std::string(45, 'x')).size(), 59U);
  BOOST_CHECK_EQUAL(short_source_name("@" + std::string(60, 'p')), "..." + std::string(56, 'p'));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace ember
