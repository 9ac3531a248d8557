export const lookalike = (clause) => ({ lookalike: clause });
