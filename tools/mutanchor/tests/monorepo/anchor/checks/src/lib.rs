use anchor_lang::solana_program::instruction::Instruction;
use anchor_lang::{InstructionData, ToAccountMetas};
use solana_signer::Signer;

/// Whether the shop, and the till that it calls, take this amount.
pub fn can_buy(amount: u64) -> bool {
    let (mut svm, buyer) = (litesvm::LiteSVM::new(), solana_keypair::Keypair::new());
    svm.add_program_from_file(shop::ID, "../target/deploy/shop.so").unwrap();
    svm.add_program_from_file(till::ID, "../target/deploy/till.so").unwrap();
    svm.airdrop(&buyer.pubkey(), 1_000_000_000).unwrap();
    let accounts = shop::accounts::Buy { buyer: buyer.pubkey(), till: till::ID };
    let data = shop::instruction::Buy { amount }.data();
    let call = Instruction::new_with_bytes(shop::ID, &data, accounts.to_account_metas(None));
    let (payer, blockhash) = (buyer.pubkey(), svm.latest_blockhash());
    let transaction = solana_transaction::Transaction::new_signed_with_payer(
        &[call],
        Some(&payer),
        &[&buyer],
        blockhash,
    );
    svm.send_transaction(transaction).is_ok()
}
