use expect_test::{Expect, expect};
use pareir_ir::{
    Block, CallData, Editor, Flags, FunctionType, Id, Inst, InstData, Op, Position, SignatureData,
    Type, TypeList, Use, Value, verify,
};

use crate::Fixture;

const DIAMOND: &str = "
define i32 @f(i32 %n, i1 %c) {
entry:
  %a = add i32 %n, 1
  %b = mul i32 %a, %a
  br i1 %c, label %then, label %done
then:
  %t = sub i32 %b, %n
  br label %done
done:
  %r = phi i32 [ %b, %entry ], [ %t, %then ]
  ret i32 %r
}";

const WITH_DEBUG_USE: &str = "
define void @f(i32 %n) {
  %a = add i32 %n, 1
    #dbg_value(i32 %a, !0, !DIExpression(), !1)
  ret void, !dbg !3
}
!0 = !DILocalVariable(name: \"a\", scope: !2)
!1 = !DILocation(line: 1, scope: !2)
!2 = distinct !DISubprogram(name: \"f\")
!3 = !DILocation(line: 2, scope: !2)";

/// Edits the first function of `text`, and shows the verified result.
fn check(text: &str, edit: impl FnOnce(&mut Editor), expected: Expect) {
    let fixture = Fixture::new(text);
    let mut editor = Editor::new(&fixture.cx, fixture.body());
    edit(&mut editor);
    expected.assert_eq(&editor.finish().map_or("unchanged".into(), |body| {
        assert_eq!(verify(&fixture.cx, &body), Ok(()));
        fixture.print(&body)
    }));
}

fn inst(editor: &Editor, name: &str) -> Inst {
    let has_name = |&inst: &Inst| {
        editor.inst(inst).name.is_some_and(|own| editor.name(own) == name.as_bytes())
    };
    (0..editor.inst_count()).map(Inst::from_index).find(has_name).expect("the name exists")
}

fn result(editor: &Editor, name: &str) -> Value {
    Value::Inst(inst(editor, name))
}

/// Inserts `%name = freeze i32 %n`.
fn freeze(editor: &mut Editor, at: Position, name: &str) -> Inst {
    let name = editor.add_name(name);
    editor.insert(
        at,
        InstData::new(Op::Freeze, Type::I32).with_name(Some(name)),
        &[Value::Param(0)],
    )
}

#[test]
fn inserts_at_each_kind_of_position() {
    let edit = |editor: &mut Editor| {
        let b = inst(editor, "b");
        let then = Block::from_index(1);
        freeze(editor, Position::Before(b), "before");
        freeze(editor, Position::After(b), "after");
        freeze(editor, Position::Start(then), "start");
        let branch = editor.terminator(then).unwrap();
        freeze(editor, Position::End(then), "end");
        editor.move_to(branch, Position::End(then));
    };
    check(
        DIAMOND,
        edit,
        expect![[r#"
        define i32 @f(i32 %n, i1 %c) {
        entry:
          %a = add i32 %n, 1
          %before = freeze i32 %n
          %b = mul i32 %a, %a
          %after = freeze i32 %n
          br i1 %c, label %then, label %done

        then:
          %start = freeze i32 %n
          %t = sub i32 %b, %n
          %end = freeze i32 %n
          br label %done

        done:
          %r = phi i32 [ %b, %entry ], [ %t, %then ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn replaces_erases_and_moves() {
    let edit = |editor: &mut Editor| {
        editor.replace_all_uses(result(editor, "a"), Value::Param(0));
        assert!(!editor.is_used(result(editor, "a")));
        editor.erase(inst(editor, "a"));
        editor.move_to(inst(editor, "t"), Position::After(inst(editor, "b")));
        assert_eq!(editor.uses(Value::Param(0)).count(), 3);
    };
    check(
        DIAMOND,
        edit,
        expect![[r#"
        define i32 @f(i32 %n, i1 %c) {
        entry:
          %b = mul i32 %n, %n
          %t = sub i32 %b, %n
          br i1 %c, label %then, label %done

        then:
          br label %done

        done:
          %r = phi i32 [ %b, %entry ], [ %t, %then ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn update_keeps_the_operands_and_the_position() {
    let edit = |editor: &mut Editor| {
        let model = editor.inst(inst(editor, "a")).with_flags(Flags::NSW).with_name(None);
        editor.update(inst(editor, "t"), |data| *data = model);
    };
    check(
        DIAMOND,
        edit,
        expect![[r#"
        define i32 @f(i32 %n, i1 %c) {
        entry:
          %a = add i32 %n, 1
          %b = mul i32 %a, %a
          br i1 %c, label %then, label %done

        then:
          %0 = add nsw i32 %b, %n
          br label %done

        done:
          %r = phi i32 [ %b, %entry ], [ %0, %then ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn adds_and_erases_blocks() {
    let edit = |editor: &mut Editor| {
        let [entry, then, done] = [0, 1, 2].map(Block::from_index);
        let name = editor.add_name("done");
        let middle = editor.add_block(Some(name), Some(done));
        editor.insert(
            Position::End(middle),
            InstData::new(Op::Br, Type::VOID),
            &[Value::Block(done)],
        );
        editor.set_operands(editor.terminator(entry).unwrap(), &[Value::Block(middle)]);
        editor.set_operands(inst(editor, "r"), &[result(editor, "b"), Value::Block(middle)]);
        editor.erase_block(then);
    };
    check(
        DIAMOND,
        edit,
        expect![[r#"
        define i32 @f(i32 %n, i1 %c) {
        entry:
          %a = add i32 %n, 1
          %b = mul i32 %a, %a
          br label %done1

        done1:
          br label %done

        done:
          %r = phi i32 [ %b, %done1 ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn repeated_names_get_numbers_that_are_free() {
    let edit = |editor: &mut Editor| {
        let first = Position::Before(inst(editor, "a"));
        for name in ["x1", "x", "x", "x2", "a", "n", "then"] {
            freeze(editor, first, name);
        }
        let b = inst(editor, "b");
        editor.insert(Position::After(b), *editor.inst(b), &[Value::Param(0); 2]);
    };
    check(
        DIAMOND,
        edit,
        expect![[r#"
        define i32 @f(i32 %n, i1 %c) {
        entry:
          %x1 = freeze i32 %n
          %x = freeze i32 %n
          %x2 = freeze i32 %n
          %x21 = freeze i32 %n
          %a1 = freeze i32 %n
          %n1 = freeze i32 %n
          %then1 = freeze i32 %n
          %a = add i32 %n, 1
          %b = mul i32 %a, %a
          %b1 = mul i32 %n, %n
          br i1 %c, label %then, label %done

        then:
          %t = sub i32 %b, %n
          br label %done

        done:
          %r = phi i32 [ %b, %entry ], [ %t, %then ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn edits_that_change_nothing_leave_no_new_body() {
    let edit = |editor: &mut Editor| {
        let a = inst(editor, "a");
        let b = inst(editor, "b");
        for position in [Position::Before(a), Position::After(a), Position::Before(b)] {
            editor.move_to(a, position);
        }
        editor.set_operand(Use { user: a, index: 0 }, Value::Param(0));
        editor.set_operands(b, &[Value::Inst(a); 2]);
        editor.update(a, |data| data.flags = Flags::empty());
        editor.replace_all_uses(Value::Inst(a), Value::Inst(a));
    };
    check(DIAMOND, edit, expect!["unchanged"]);
}

#[test]
fn checkpoints_nest() {
    let edit = |editor: &mut Editor| {
        let at = Position::Before(inst(editor, "a"));
        freeze(editor, at, "kept");
        let outer = editor.checkpoint();
        let dropped = freeze(editor, at, "dropped");
        let inner = editor.checkpoint();
        editor.erase(dropped);
        editor.erase_block(Block::from_index(1));
        editor.roll_back(inner);
        assert!(!editor.is_erased(dropped));
        editor.replace_all_uses(result(editor, "b"), Value::Inst(dropped));
        editor.roll_back(outer);
        freeze(editor, at, "later");
    };
    check(
        DIAMOND,
        edit,
        expect![[r#"
        define i32 @f(i32 %n, i1 %c) {
        entry:
          %kept = freeze i32 %n
          %later = freeze i32 %n
          %a = add i32 %n, 1
          %b = mul i32 %a, %a
          br i1 %c, label %then, label %done

        then:
          %t = sub i32 %b, %n
          br label %done

        done:
          %r = phi i32 [ %b, %entry ], [ %t, %then ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn debug_information_loses_an_erased_value() {
    let edit = |editor: &mut Editor| {
        let a = result(editor, "a");
        assert_eq!((editor.is_used(a), editor.uses(a).count()), (false, 1));
        editor.erase(inst(editor, "a"));
    };
    check(
        WITH_DEBUG_USE,
        edit,
        expect![[r#"
        define void @f(i32 %n) {
            #dbg_value(i32 poison, !0, !DIExpression(), !1)
          ret void, !dbg !3
        }
    "#]],
    );
}

#[test]
fn merged_locations_are_resolved_when_written() {
    let edit = |editor: &mut Editor| {
        let [first, second] = [1, 2].map(|index| editor.inst(Inst::from_index(index)).location);
        assert_eq!(editor.merge_locations(first, first), first);
        assert_eq!(editor.merge_locations(first, None), None);
        let merged = editor.merge_locations(first, second);
        editor.update(inst(editor, "a"), |data| data.location = merged);
    };
    check(
        WITH_DEBUG_USE,
        edit,
        expect![[r#"
        define void @f(i32 %n) {
          %a = add i32 %n, 1, !dbg !DILocation(line: 0, scope: !2)
            #dbg_value(i32 %a, !0, !DIExpression(), !1)
          ret void, !dbg !3
        }
    "#]],
    );
}

/// Passes the parameter to a new function that takes a pointer to bytes.
fn call_with_bytes(editor: &mut Editor) {
    let cx = editor.cx;
    let at = Position::Before(Inst::from_index(0));
    let bytes = editor.pointer_to(Type::I8, 0);
    let params = TypeList::from_slice(&[bytes]);
    let signature =
        SignatureData::plain(cx, FunctionType { result: Type::VOID, params, variadic: false });
    let callee = editor.declare_function("consume", cx.intern(&signature));
    assert_eq!(editor.declare_function("consume", cx.intern(&signature)), callee);
    let argument = editor.cast_pointer(at, Value::Param(0), bytes);
    let call = Op::Call(cx.intern(&CallData::new(signature)));
    editor.insert(at, InstData::new(call, Type::VOID), &[callee, argument]);
}

#[test]
fn only_typed_pointers_need_a_cast() {
    check(
        "define void @f(i32* %p) {\n  ret void\n}",
        call_with_bytes,
        expect![[r#"
        define void @f(i32* %p) {
          %1 = bitcast i32* %p to i8*
          call void @consume(i8* %1)
          ret void
        }
    "#]],
    );
    check(
        "define void @f(ptr %p) {\n  ret void\n}",
        call_with_bytes,
        expect![[r#"
        define void @f(ptr %p) {
          call void @consume(ptr %p)
          ret void
        }
    "#]],
    );
}

#[test]
#[should_panic = "an erased instruction is still used"]
fn a_used_instruction_cannot_stay_erased() {
    check(DIAMOND, |editor| editor.erase(inst(editor, "a")), expect![""]);
}

#[test]
#[should_panic = "the instruction has been erased"]
fn an_erased_instruction_cannot_gain_a_use() {
    let edit = |editor: &mut Editor| {
        let user = inst(editor, "a");
        editor.erase(user);
        editor.set_operand(Use { user, index: 1 }, Value::Param(0));
    };
    check(DIAMOND, edit, expect![""]);
}

#[test]
#[should_panic = "the block has been erased"]
fn an_erased_block_is_no_position() {
    let edit = |editor: &mut Editor| {
        editor.erase_block(Block::from_index(1));
        freeze(editor, Position::End(Block::from_index(1)), "lost");
    };
    check(DIAMOND, edit, expect![""]);
}
