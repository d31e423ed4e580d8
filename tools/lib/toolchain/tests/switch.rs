//! The switch, compiled with the settings of Agave's targets.

use std::process::Command;

use solana_sbpf::ebpf::hash_symbol_name;

fn compile_to_llvm_ir(cfgs: &[&str]) -> String {
    let output = Command::new("rustc")
        .args(["guest/switch/lib.rs", "--edition=2021", "--crate-type=lib", "--emit=llvm-ir=-"])
        .args(["-O", "--cap-lints=allow", "--cfg", r#"target_os="solana""#])
        .args(cfgs.iter().flat_map(|cfg| ["--cfg", cfg]))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn syscall_is_a_symbol_for_v0_and_the_hash_of_its_name_for_v3() {
    assert!(compile_to_llvm_ir(&[]).contains("declare void @sol_log_64_("));

    let code = compile_to_llvm_ir(&[r#"target_feature="static-syscalls""#]);
    let call = format!("call void inttoptr (i64 {} to ptr)(", hash_symbol_name(b"sol_log_64_"));
    assert!(code.contains(&call) && !code.contains("@sol_"), "{code}");
}
