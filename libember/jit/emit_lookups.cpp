// Machine code that searches a shape or a dictionary, as Shape::find and Dictionary::find do. Each
// search leaves the address of a value in rax.
#include <cstddef>

#include "jit/emitter.h"
#include "vm/semantics.h"

namespace ember::jit {

using Xbyak::Label;
using Xbyak::Reg64;

namespace {

constexpr Location string_tag{Location::Kind::constant, static_cast<int>(Tag::string)};

}  // namespace

Label& Emitter::give_nil(Label& done) {
  return side_path([this, &done] {
    mov(rax, reinterpret_cast<std::uint64_t>(&nil_value));
    jmp(done);
  });
}

// The hash is in eax.
void Emitter::search_dictionary(Reg64 dictionary, Reg64 payload, Location tag,
                                const Label& missing) {
  static_assert(sizeof(Entry) == 3 * 8);
  and_(eax, dword[dictionary + offsetof(Dictionary, bucket_mask)]);
  mov(r11d, dword[dictionary + offsetof(Dictionary, capacity)]);
  lea(r11, ptr[r11 + r11 * 2]);
  lea(r11, ptr[dictionary + r11 * 8 + sizeof(Dictionary)]);
  mov(eax, dword[r11 + rax * 4]);
  Label& examine = new_label();
  L(examine);
  test(eax, eax);
  jz(missing);
  lea(rax, ptr[rax + rax * 2]);
  lea(rax, ptr[dictionary + rax * 8 + (sizeof(Dictionary) - sizeof(Entry))]);
  Label& next = side_path([this, &examine] {
    mov(eax, dword[rax + offsetof(Entry, next)]);
    jmp(examine);
  });
  cmp(qword[rax + offsetof(Entry, key_payload)], payload);
  jne(next);
  const Xbyak::Address key_tag = byte[rax + offsetof(Entry, key_tag)];
  tag.is_register() ? cmp(key_tag, Reg64(static_cast<int>(tag.value)).cvt8())
                    : cmp(key_tag, static_cast<int>(tag.value));
  jne(next);
}

void Emitter::emit_find_entry(const Node& node) {
  const Reg64 dictionary = word(node.inputs[0]);
  const Reg64 key = word(node.inputs[1]);
  Label& done = new_label();
  mov(eax, dword[key + offsetof(String, hash)]);
  search_dictionary(dictionary, key, string_tag, give_nil(done));
  L(done);
  mov(word_result(), rax);
}

// The result's register is taken early here and below, to work in.
void Emitter::emit_find_name(const Node& node) {
  static_assert(KeyList::index_places_per_key == 4 && sizeof(KeyList) == sizeof(void*));
  const Reg64 table = word(node.inputs[0]);
  const Reg64 key = word(node.inputs[1]);
  const Reg64 work(allocator_.define());
  Label& done = new_label();
  Label& missing = give_nil(done);
  mov(eax, dword[key + offsetof(String, hash)]);
  test(byte[table + offsetof(Object, flags)], Table::uses_dictionary);
  jnz(side_path([this, &done, &missing, table, key, work] {
    mov(work, qword[table + offsetof(Table, dictionary)]);
    search_dictionary(work, key, string_tag, missing);
    jmp(done);
  }));

  mov(work, qword[table + offsetof(Table, shape)]);
  mov(work, qword[work + offsetof(Shape, keys)]);
  Label& probe = new_label();
  L(probe);
  movzx(r11d, Xbyak::CodeGenerator::word[work + offsetof(KeyList, capacity)]);
  lea(r11d, ptr[r11 * 4 - 1]);
  and_(eax, r11d);
  lea(r11, ptr[work + r11 * 2 + (2 + sizeof(KeyList))]);  // Past the keys.
  movzx(r11d, byte[r11 + rax]);                           // The slot plus one.
  test(r11d, r11d);
  jz(missing);
  cmp(qword[work + r11 * 8], key);
  jne(side_path([this, &probe] {
    inc(eax);
    jmp(probe);
  }));
  mov(rax, qword[table + offsetof(Table, shape)]);
  cmp(r11b, byte[rax + offsetof(Shape, count)]);
  ja(missing);
  lea(eax, ptr[r11 * 8 - 8]);
  add(eax, eax);
  add(rax, qword[table + offsetof(Table, slots)]);
  L(done);
  mov(work, rax);
}

void Emitter::emit_find_key(const Node& node) {
  const Reg64 table = word(node.inputs[0]);
  const Reg64 payload = word(node.inputs[1]);
  const Location tag = graph_.is_constant(node.inputs[2])
                           ? allocator_.locate(node.inputs[2])
                           : Location::in_register(word(node.inputs[2]).getIdx());
  const Reg64 work(allocator_.define());
  Label& done = new_label();
  Label& missing = give_nil(done);
  test(byte[table + offsetof(Object, flags)], Table::uses_dictionary);
  jz(missing);
  mov(work, qword[table + offsetof(Table, dictionary)]);

  const auto bits = [&] {
    if (node.immediate == 0) return payload;
    mov(r11, payload);
    shr(r11, static_cast<int>(node.immediate));
    return r11;
  };
  mov(eax, dword[work + offsetof(Dictionary, bucket_mask)]);
  or_(rax, bits());
  imul(rax, qword[work + offsetof(Dictionary, seed)]);
  mov(r11, rax);
  shr(r11, 32);
  xor_(rax, r11);
  imul(rax, memory_of({Location::Kind::constant, static_cast<Integer>(Dictionary::scrambler)}));
  shr(rax, 32);
  add(rax, bits());
  search_dictionary(work, payload, tag, missing);
  L(done);
  mov(work, rax);
}

}  // namespace ember::jit
